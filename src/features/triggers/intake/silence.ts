import { isoTime } from '../../../core/time/clock.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { EventTrigger } from '../model/on/event-trigger.ts';
import { findSilence, type Silence } from '../model/on/silence.ts';
import { arrivalsOf } from '../store/events.ts';
import { lockSource, readSource, type SourceId, updateSource } from '../store/sources.ts';

const RULE = 'stale-source';
const ARRIVALS_READ = 2000;

const ADVICE: Record<EventTrigger['kind'], string> = {
  webhook: "Check the sender's delivery log, the tunnel, and that both sides still have the same secret.",
  files: 'Check whatever delivers the files, and that the folder is still mounted.',
  after: 'Check why that workflow no longer runs.',
  poll: 'Check whether the source has stopped, or whether the script still lists what is new.',
};

/** Reports a source that used to fire regularly and has stopped, once for each time that it stops. */
export async function checkSilence(runtime: Runtime, workflow: string, { kind, source }: EventTrigger): Promise<void> {
  const { store, clock, project, features } = runtime;
  const id = { workflow, source };
  const silence = async (db: Database): Promise<Silence | undefined> =>
    findSilence(await arrivalsOf(db, workflow, source, ARRIVALS_READ), clock.now());
  if (!(await silence(store.db))) return endSilence(runtime, id, 'Its events came again.');
  if ((await readSource(store.db, id)).isSilent) return;

  await store.write(async (tx) => {
    const found = (await lockSource(tx, id)).isSilent ? undefined : await silence(tx.db);
    if (!found) return;
    await updateSource(tx, id, { isSilent: true });
    const message =
      `The trigger "${source}" has had no event for ${formatDuration(clock.now() - found.lastAt)}. ` +
      `Until then its longest gap was ${formatDuration(found.longestGapMs)}.`;
    const file = project.shorten(project.workflowFile(workflow) ?? project.workflowsDir);
    const evidence = { file, text: `Its last event came at ${isoTime(found.lastAt)}.` };
    const fault = { workflow, rule: RULE, subject: source, run: null, message, advice: ADVICE[kind], evidence };
    for (const { faults } of features) await faults?.record(runtime, tx, fault);
  });
}

export async function endSilence(runtime: Runtime, id: SourceId, why: string): Promise<void> {
  if (!(await readSource(runtime.store.db, id)).isSilent) return;
  for (const { faults } of runtime.features)
    await faults?.resolve(runtime, { workflow: id.workflow, rule: RULE }, (subject) =>
      subject === id.source ? why : undefined,
    );
  await runtime.store.write((tx) => updateSource(tx, id, { isSilent: undefined }));
}
