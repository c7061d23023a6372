import { isRevokedPerson } from '../../../core/access/access.ts';
import { isSamePerson } from '../../../core/access/people.ts';
import { approvalRulesOf, waitsForPerson, whyTooFewApprovers } from '../../../core/decisions/approvers.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { listTokens } from '../../../host/store/records/access.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isAboutDecisions } from '../model/notice.ts';
import type { Target } from '../model/settings.ts';
import type { QueuedNotice } from '../store.ts';

/**
 * The open decisions that a target is told of by a notice, or undefined if the notice is not for that target.
 *
 * A person's own target gets the questions that still wait for them, and the notices about them. It gets others only
 * if the project has no shared target, because those must reach someone.
 */
export async function decisionsFor(
  { store, clock, settings }: Runtime,
  { person }: Target,
  notice: QueuedNotice,
  open: Decision[],
): Promise<Decision[] | undefined> {
  // A target that was down for a while needs only the latest reminder.
  if (notice.type === 'decision.reminded' && open.every(({ remindedAt = 0 }) => remindedAt > notice.raisedAt))
    return undefined;
  if (person === undefined || isSamePerson(person, notice.concerns ?? '')) return open;
  if (!isAboutDecisions(notice)) return settings().notify.every((target) => target.person) ? open : undefined;
  const theirs = open.filter((decision) => waitsForPerson(decision, person) || mustStartAgain(decision, person));
  return theirs.length > 0 && !isRevokedPerson(await listTokens(store.db), person, clock.now()) ? theirs : undefined;
}

/** Whether no target at all is to be told of a decision. Its timer must then not wait for an announcement. */
export async function isForNobody(runtime: Runtime, notice: QueuedNotice, decision: Decision): Promise<boolean> {
  for (const target of runtime.settings().notify)
    if (await decisionsFor(runtime, target, notice, [decision])) return false;
  return true;
}

/** Whoever started a run is told of a gate that is short of approvers for that reason, since nobody else may be. */
function mustStartAgain(decision: Decision, person: string): boolean {
  return whyTooFewApprovers(decision) !== undefined && isSamePerson(approvalRulesOf(decision)?.startedBy ?? '', person);
}
