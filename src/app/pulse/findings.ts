import { CountersignError, refusal } from '../../core/errors.ts';
import type { Actor } from '../../core/journal/actor.ts';
import { isPerson, STEP_CHANNEL } from '../../core/journal/answer-rules.ts';
import { UNRESOLVED } from '../../core/journal/finding.ts';
import { LIMITS } from '../../core/limits.ts';
import { formatBytes } from '../../core/words.ts';
import { listFindings } from '../../host/store/findings.ts';
import { type Move, moveFinding, readFinding } from '../../runtime/findings.ts';
import type { App } from '../app.ts';
import { type FindingView, findingView } from '../views/finding-view.ts';
import { requireKnownWorkflow } from '../workflow-names.ts';

/** The unresolved findings, or all of them: `high` ones first, and then the newest. */
export async function findings(
  app: App,
  { workflow, all = false }: { workflow?: string | undefined; all?: boolean | undefined } = {},
): Promise<FindingView[]> {
  const found = await listFindings(app.store.db, { workflow, status: all ? undefined : UNRESOLVED });
  if (found.length === 0) await requireKnownWorkflow(app, workflow);
  return found.map(findingView).sort((a, b) => Number(b.severity === 'high') - Number(a.severity === 'high'));
}

export async function finding(app: App, id: string): Promise<FindingView> {
  return findingView(await readFinding(app.store, id));
}

/** Says that someone knows of it. It stays unresolved, and Pulse goes on watching. */
export async function acknowledge(app: App, id: string, by: Actor, note?: string): Promise<FindingView> {
  if (by.channel === STEP_CHANNEL)
    throw refusal('from_step', `A step cannot acknowledge ${id}.`, 'A person does, from outside the run.');
  return move(app, id, { status: 'acknowledged', by, note });
}

/** Says that it is no fault, for good. What drifted becomes the baseline. */
export async function dismiss(app: App, id: string, by: Actor, note?: string): Promise<FindingView> {
  const { personChannels } = app.settings();
  if (!isPerson(by, personChannels)) {
    const hint = `This project takes a person's word through: ${personChannels.join(', ') || 'no channel'} (person_channels).`;
    throw refusal('person_required', `Only a person may dismiss ${id}.`, hint);
  }
  return move(app, id, { status: 'dismissed', by, note });
}

async function move(app: App, id: string, change: Move): Promise<FindingView> {
  if (Buffer.byteLength(change.note ?? '') > LIMITS.noteBytes) {
    const details = { code: 'note_too_long', hint: 'Shorten it, or name a file in it.' };
    throw new CountersignError('usage', `The note is longer than ${formatBytes(LIMITS.noteBytes)}.`, details);
  }
  return findingView(await app.store.write((tx) => moveFinding(app, tx, id, change)));
}
