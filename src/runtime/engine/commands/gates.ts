import { cleanMessage } from '../../../core/checkout/commit.ts';
import type { Subject } from '../../../core/decisions/decision.ts';
import type { Field } from '../../../core/decisions/form/field.ts';
import { evaluateField } from '../../../core/decisions/form/field.ts';
import { StepError } from '../../../core/errors.ts';
import { render } from '../../../core/expression/template.ts';
import { LIMITS } from '../../../core/limits.ts';
import { orElse } from '../../../core/next/command.ts';
import { approvalsBefore, reviewedSteps } from '../../../core/next/consent/approvals.ts';
import { type Draft, gateQuestion } from '../../../core/next/questions.ts';
import type { Visit } from '../../../core/next/state.ts';
import { formatBytes, truncate } from '../../../core/text/words.ts';
import type { CheckpointStep } from '../../../core/workflow/workflow.ts';
import { newId } from '../../../host/ids.ts';
import { ask } from '../../decisions/ask.ts';
import { noteIfClockIsBehind } from '../../decisions/clock-behind.ts';
import { capture, MISSING } from '../../decisions/content.ts';
import { withBases } from '../../git/git-bases.ts';
import { projectPath, reviewedPaths } from '../../reviewed/places.ts';
import { type Hashes, placesOf, whyStale } from '../../reviewed/stale-approvals.ts';
import type { Use } from '../../reviewed/use.ts';
import type { ActiveRun } from '../active-run.ts';
import { finishSuperseded, supersede } from './supersede.ts';

type Gate = Visit<CheckpointStep>;

export async function askGate(run: ActiveRun, gate: Gate): Promise<void> {
  const context = run.context({ scope: gate.scope });
  const places = reviewedPaths(gate.step).map(({ type, path }) => ({ type, path: projectPath(run, path, context) }));
  const { id, draft } = await compose(run, gate, render(gate.step.message, context), places);
  const missing = draft.content.find(({ hash }) => hash === MISSING);
  if (missing && missing.type !== 'step') {
    throw new StepError(
      `There is no ${missing.type === 'git' ? 'folder' : 'file'} ${missing.path} to review. Paths are from the workflow's folder.`,
    );
  }
  // Cancel the older runs before asking. After a crash between the two, the gate is still unasked, so both are done
  // again.
  const superseded = gate.step.supersede ? await supersede(run, gate.step) : [];
  ask(run, draft, id);
  for (const root of superseded) await finishSuperseded(run, root);
}

/**
 * Asks again any earlier gate whose content is no longer what was approved. Returns true if the visit must wait. There
 * is no telling which files a process will read, so every later process counts as using the content, including those of
 * child runs.
 */
export async function renewStaleApproval(run: ActiveRun, visit: Visit, use: () => Use): Promise<boolean> {
  if (!run.state.conclusion && (await run.parent?.renewStaleApproval(use))) run.isBlockedByParent = true;
  if (run.isBlockedByParent && !run.state.conclusion) return true;
  const read: Hashes = new Map();
  for (const gate of approvalsBefore(run.state, visit)) {
    const reason = await whyStale(run, gate, read, use);
    if (!reason) continue;
    const message = orElse(
      () => render(gate.step.message, run.context({ scope: gate.scope })),
      () => gate.own.approval?.message ?? '',
    );
    const { id, draft } = await compose(run, gate, message, placesOf(gate));
    // A parallel branch, here or in the visit's child, may have asked meanwhile.
    if (!run.state.renewing.has(gate) && !visit.pending)
      ask(run, { ...draft, path: visit.path, renews: { gate: gate.path, reason } }, id);
    return true;
  }
  return false;
}

async function compose(
  run: ActiveRun,
  gate: Gate,
  text: string,
  places: Subject[],
): Promise<{ id: string; draft: Draft<'checkpoint'> }> {
  if (Buffer.byteLength(text) > LIMITS.questionBytes) {
    throw new StepError(
      `The question is longer than ${formatBytes(LIMITS.questionBytes)}. Show long content through "reviews".`,
    );
  }
  const fields = fieldsAt(run, gate);
  const id = newId('d');
  const { masker } = run.secrets();
  const content = await capture(
    run.runtime,
    await withBases(run, gate, [...reviewedSteps(run.state, gate), ...places]),
    `${run.id}/decisions/${id}`,
    masker,
    commitMessageOf(run, gate),
  );
  const draft = gateQuestion(run.state, gate, text, content, fields);
  const { store, clock } = run.runtime;
  if (draft.timer) draft.timer = { ...draft.timer, ...(await noteIfClockIsBehind(store, clock.now())) };
  return { id, draft };
}

function fieldsAt(run: ActiveRun, { step, scope }: Gate): Field[] {
  const context = run.context({ scope });
  const fields = Object.entries(step.inputs).map(([name, input]) => evaluateField(name, input, context));
  if (Buffer.byteLength(JSON.stringify(fields)) <= LIMITS.questionBytes) return fields;
  throw new StepError(`The choices and defaults of its inputs are larger than ${formatBytes(LIMITS.questionBytes)}.`);
}

/** A commit is published, so a secret in its message stays masked. */
function commitMessageOf(run: ActiveRun, { step, scope }: Gate): string {
  const given = step.commitMessage && render(step.commitMessage, run.context({ scope }));
  const message = truncate(cleanMessage(run.secrets().masker.text(given ?? '')), LIMITS.questionBytes);
  return message || `Apply the change from the workflow "${run.state.workflow.name}"`;
}
