import type { Actor } from '../../core/access/actor.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { constantOf } from '../../core/expression/expression.ts';
import { sha256 } from '../../core/hash.ts';
import { runStream } from '../../core/journal/streams.ts';
import { isDeeperThan, type Json } from '../../core/json/json.ts';
import { comparableJson, textOf } from '../../core/json/spelling.ts';
import { LIMITS } from '../../core/limits.ts';
import { orElse } from '../../core/next/command.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { count, formatBytes, suggest } from '../../core/text/words.ts';
import type { SignalReceived } from '../../core/waiting/events.ts';
import { signalName } from '../../core/waiting/wait-values.ts';
import { maskForJournal, unmask } from '../../host/evidence/masked-events.ts';
import { newId } from '../../host/ids.ts';
import { openSnapshot, type Snapshot, usesSignalLinks } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { hasSignal, keptSignals, openWaits } from '../../host/store/records/waits.ts';
import type { Writer } from '../../host/store/store.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { lockFamily } from '../../runtime/runs/request-change.ts';
import { runSecrets } from '../../runtime/runs/run-secrets.ts';
import { newEvent } from '../../runtime/runtime.ts';
import { deliverSignals, lineageIn } from '../../runtime/waiting/deliver-signals.ts';
import { signalLinks } from '../../runtime/waiting/signal-links.ts';
import type { App } from '../app.ts';

export interface Signal {
  name: string;
  data?: Json | undefined;
  /** Signals of one name with the same key are the same signal. Without a key, those with the same data are. */
  key?: string | undefined;
  /** The loop item in which its link was made, if it came by one. */
  item?: string;
}

export interface SignalResult {
  run: string;
  signal: string;
  /** `delivered`: a wait has taken it. `kept`: one will. `repeat`: the run already has it, and nothing has changed. */
  status: 'delivered' | 'kept' | 'repeat';
}

/** Records a signal, and wakes the run if it waits for one. It starts no step. */
export async function sendSignal(app: App, id: string, signal: Signal, by: Actor): Promise<SignalResult> {
  const { name, data = null, item = '' } = signal;
  const { root } = await readRun(app.store, id);
  const { definition, created } = await historyOf(app.store, id);
  const snapshot = openSnapshot(app, definition);
  refuseUnlessExpected(id, name, snapshot);
  refuseLargeData(data);

  const { masker } = runSecrets(app, snapshot, unmask(app.evidence, created));
  if (usesSignalLinks(snapshot)) masker.add((await signalLinks(app, created)).token);
  const key = sha256(name);
  const digest = sha256(comparableJson(signal.key === undefined ? { data } : { key: signal.key }));
  const real: SignalReceived = { type: 'signal.received', signal: newId('s'), name, key, digest, item, data };
  const received = await maskForJournal(app.evidence, id, real, () => masker);

  const status = await app.store.write(async (tx): Promise<SignalResult['status']> => {
    await lockFamily(tx, id);
    const run = await readRun(tx, id);
    // A signal with no data and no key cannot be told from the next one, so it counts again if a later wait needs it.
    const isBare = data === null && signal.key === undefined;
    if ((await hasSignal(tx.db, id, key, digest)) && !(isBare && (await isAwaited(tx, run, key)))) return 'repeat';
    if (isEnded(run.status)) throw refusal('ended', `${id} has already ended as ${run.status}, so it takes no signal.`);
    if ((await keptSignals(tx.db, root)).length >= LIMITS.keptSignals)
      throw refusal(
        'too_many_signals',
        `${id} already has ${count(LIMITS.keptSignals, 'signal')} that no wait has taken.`,
      );
    await tx.append(runStream(id), [newEvent(app, by, received)]);
    return (await deliverSignals(app, tx, root)).includes(received.signal) ? 'delivered' : 'kept';
  });
  return { run: id, signal: name, status };
}

async function isAwaited({ db }: Writer, { id, root }: RunSummary, key: string): Promise<boolean> {
  const lineage = lineageIn(await listRuns(db, { root }));
  return (await openWaits(db, root)).some((wait) => wait.key === key && lineage(wait.run).includes(id));
}

/** A mistyped name would otherwise be kept without a word, while the run went on waiting. */
function refuseUnlessExpected(id: string, name: string, snapshot: Snapshot): void {
  orElse(
    () => signalName(name),
    (cause) => {
      throw new CountersignError('usage', cause, { code: 'bad_signal' });
    },
  );
  const steps = [...snapshot.values()].flatMap(({ workflow }) => [...workflow.all.values()]);
  const values = steps.flatMap((step) =>
    step.kind === 'wait' && step.form === 'signal' ? [constantOf(step.value)] : [],
  );
  const names = values.flatMap((value) => (value === undefined ? [] : [textOf(value)]));
  const hasComputedName = names.length < values.length;
  if (hasComputedName || names.includes(name)) return;
  const hint =
    names.length > 0 ? suggest(name, [...new Set(names)]) : 'A step waits for one with wait: { signal: NAME }.';
  throw new CountersignError('not_found', `No step of ${id} waits for a signal "${name}".`, {
    code: 'no_such_signal',
    hint,
  });
}

function refuseLargeData(data: Json): void {
  const isTooDeep = isDeeperThan(data, LIMITS.yamlDepth);
  if (!isTooDeep && Buffer.byteLength(JSON.stringify(data)) <= LIMITS.signalBytes) return;
  const problem = isTooDeep
    ? `nested more than ${LIMITS.yamlDepth} deep`
    : `larger than ${formatBytes(LIMITS.signalBytes)}`;
  throw new CountersignError('usage', `The signal's data is ${problem}.`, {
    code: 'too_large',
    hint: 'Send an address or an id, and let a step fetch the rest.',
  });
}
