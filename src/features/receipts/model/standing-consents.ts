import type { Content, Decision } from '../../../core/decisions/decision.ts';
import { reviewedSteps } from '../../../core/next/consent/approvals.ts';
import { earlierAnswer, repeatsUntilAnswered } from '../../../core/next/consent/consent.ts';
import { isAnsweredWith, type RunState, type Scope, type Visit } from '../../../core/next/state.ts';
import { consents, goesAhead, refuses } from '../../../core/workflow/gate-options.ts';
import { groupsAround } from '../../../core/workflow/navigate.ts';
import type { CheckpointStep, GroupStep } from '../../../core/workflow/workflow.ts';

type Gate = Visit<CheckpointStep>;

/** A run and its descendants, by id. */
export type Family = ReadonlyMap<string, RunState>;

export interface StandingConsent {
  state: RunState;
  gate: Gate;
  decision: Decision<'checkpoint'> & { status: 'decided' };
  /** The decision's content, without any that was turned down afterwards. */
  content: Content[];
}

/** The consents of people that nothing later in a run, or in its children, has replaced or taken back. */
export function standingConsents(family: Family, run: string): StandingConsent[] {
  const turnedDown = turnedDownContent(family);
  return [...consentsIn(family, run)].flatMap((consent) => {
    const content = consent.content.filter((item) => !turnedDown.has(identityOf(item)));
    return content.length === 0 && consent.content.length > 0 ? [] : { ...consent, content };
  });
}

function* consentsIn(family: Family, run: string): Generator<StandingConsent> {
  const state = family.get(run);
  if (!state) return;
  const gates = new Set<Gate>();
  for (const visit of [state.main, state.cleanup].flatMap((scope) => currentVisits(state, scope))) {
    if (visit.kind === 'workflow' && visit.own.run && (visit.status === 'succeeded' || !hasSucceeded(state)))
      yield* consentsIn(family, visit.own.run.id);
    if (visit.kind !== 'checkpoint') continue;
    const gate = visit.status === 'skipped' ? earlierAnswer(state, visit.scope, visit.step) : visit;
    if (gate) gates.add(gate);
  }
  for (const gate of gates) {
    const decision = gate.own.answer;
    if (decision?.status !== 'decided' || decision.answer.by.kind !== 'person') continue;
    if (isAnsweredWith(gate.step, decision, consents) && !isOutdated(state, gate) && !wasFoundUnmet(state, gate))
      yield { state, gate, decision, content: decision.content };
  }
}

/** The latest visit to each step, in every item and pass that counts. A visit that a `goto` replaced is left out. */
function currentVisits(state: RunState, scope: Scope): Visit[] {
  return [...scope.visits.values()].flatMap((visit) => {
    if (visit.kind !== 'group') return [visit];
    const passes = sendsWorkBack(state, visit.step) ? visit.own.scopes.slice(-1) : visit.own.scopes;
    return passes
      .filter(
        ({ exit }) =>
          exit?.type !== 'end' || exit.status === 'succeeded' || (!visit.step.independent && !hasSucceeded(state)),
      )
      .flatMap((pass) => currentVisits(state, pass));
  });
}

function sendsWorkBack(state: RunState, group: GroupStep): boolean {
  if (!group.loop || group.loop.type === 'for_each') return false;
  return [...state.workflow.all.values()].some(
    (step) => step.kind === 'checkpoint' && repeatsUntilAnswered(state, group, step),
  );
}

/**
 * A run that has succeeded gets no consent from an item or a child run that ended badly. Its status would otherwise
 * vouch for work that it gave up on.
 */
function hasSucceeded({ conclusion }: RunState): boolean {
  return conclusion?.status === 'succeeded';
}

/** Whether a gate is being asked again, or a step that it reviewed has run again since it was answered. */
function isOutdated(state: RunState, gate: Gate): boolean {
  if (state.renewing.has(gate)) return true;
  // Each pass of a `while` has content of its own, so an earlier pass's approval is not outdated by the next.
  if (state.gates.latest(gate.step, gate.scope.items) !== gate) return false;
  const shown = gate.own.answer?.content ?? [];
  return reviewedSteps(state, gate).some((now, index) => {
    const was = shown[index];
    return now.type === 'step' && (was?.type !== 'step' || was.visit !== now.visit || was.dir !== now.dir);
  });
}

/**
 * Whether the run ended by finding a gate's consent unmet, as when the content changed after the last step began. An
 * outcome has one verdict for all the items of a loop, so there it says nothing of any one approval.
 */
function wasFoundUnmet({ workflow, conclusion }: RunState, { step }: Gate): boolean {
  if ([...groupsAround(step)].some(({ loop }) => loop)) return false;
  return workflow.outcomes.some(({ consent }, index) => consent === step && conclusion?.outcomes[index]?.met === false);
}

/** The content for which the latest answer, at any gate and by anyone, was to reject it or to send it back. */
function turnedDownContent(family: Family): Set<string> {
  const answers = [...family.values()].flatMap(({ decisions, visits }) =>
    [...decisions.values()].flatMap((decision) => {
      if (decision.kind !== 'checkpoint' || !decision.answer) return [];
      const gate = visits.get(decision.renews?.gate ?? decision.path);
      if (gate?.kind !== 'checkpoint') return [];
      const isYes = isAnsweredWith(gate.step, decision, (step, option) => goesAhead(step, option) && !refuses(option));
      // A timer's or a program's yes cannot bring back a consent that a person has since refused.
      return isYes && decision.answer.by.kind !== 'person'
        ? []
        : { isYes, at: decision.answer.at, content: decision.content };
    }),
  );
  const turnedDown = new Set<string>();
  for (const { isYes, content } of answers.sort((a, b) => a.at - b.at))
    for (const item of content) turnedDown[isYes ? 'delete' : 'add'](identityOf(item));
  return turnedDown;
}

function identityOf(item: Content): string {
  return `${item.hash} ${item.type === 'step' ? (item.dir ?? item.visit) : item.path}`;
}
