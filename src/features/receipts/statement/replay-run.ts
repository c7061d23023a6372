import { sha256 } from '../../../core/hash.ts';
import { runStream, workflowStream } from '../../../core/journal/streams.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { apply } from '../../../core/next/apply.ts';
import { initialState, type RunState } from '../../../core/next/state.ts';
import { asPlanned, definitionOf } from '../../../core/runs/preflight-events.ts';
import { RunHistory, type VisitRecord } from '../../../core/runs/run-history.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { openSnapshot, type SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import { readRun } from '../../../runtime/engine/ownership.ts';
import { runSecrets } from '../../../runtime/runs/run-secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RunFacts } from '../model/statement.ts';
import { type CheckedJournal, damaged } from './checked-journal.ts';

export interface ReplayedRun {
  /** It is built from the masked events, so no value in it has a secret. */
  state: RunState;
  facts: RunFacts;
  children: string[];
  masker: Masker;
}

/** Works out what a receipt says of one run. Every fact comes from its events, and none from a table of runs. */
export async function replayRun(runtime: Runtime, journal: CheckedJournal, id: string): Promise<ReplayedRun> {
  const { workflow } = await readRun(runtime.store, id);
  await journal.read(workflowStream(workflow));
  const events = await journal.read(runStream(id));
  const created = asPlanned(events);
  if (created.workflow !== workflow) throw damaged(runStream(id), 'it is listed under another workflow');

  const definition = definitionOf(events);
  const snapshot = openSnapshot(runtime, definition);
  const saved = snapshot.get(workflow) as SavedDefinition;
  const state = initialState(saved.workflow, created);
  for (const event of events) apply(state, event);

  const { masker } = runSecrets(runtime, snapshot, created);
  const visits = [...new RunHistory(events).visits.values()];
  const end = events.findLast(({ type }) => type === 'run.finished' || type === 'run.retried');
  const finished = end?.type === 'run.finished' ? end : undefined;
  const facts: RunFacts = {
    id,
    workflow,
    parent: created.ancestors.at(-1)?.run ?? null,
    status: finished?.status ?? 'unfinished',
    started_by: created.actor,
    started_at: isoTime(created.at),
    finished_at: isoTime(finished?.at),
    definition: {
      file: saved.file,
      sha256: sha256(saved.yaml),
      snapshot_sha256: definition.hash,
      contract: created.contract,
    },
    steps: visits.map((visit) => stepFacts(visit, masker)),
    outcomes: (state.conclusion?.outcomes ?? []).map(({ text, met }) => ({ text: masker.text(text), met })),
  };
  return { state, facts, masker, children: visits.flatMap(({ child }) => child ?? []) };
}

function stepFacts({ path, status, attempts }: VisitRecord, masker: Masker): RunFacts['steps'][number] {
  const last = attempts.at(-1);
  const checks = (last?.result?.checks ?? []).map(({ check, passed }) => ({ check: masker.text(check), passed }));
  return { path, status, code_hash: last?.codeHash ?? null, checks };
}
