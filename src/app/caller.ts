import { userInfo } from 'node:os';
import type { Actor } from '../core/journal/actor.ts';
import { STEP_CHANNEL } from '../core/journal/answer-rules.ts';
import { RunHistory } from '../core/journal/run-history.ts';
import { runStream } from '../core/journal/streams.ts';
import { isInside } from '../host/files.ts';
import { ATTEMPT_VARIABLE, compareStarts, lineage } from '../host/process/process-table.ts';
import { findRun, listRuns } from '../host/store/runs.ts';
import type { App } from './app.ts';

/** Who is behind a call that arrived in this very process: the user, unless one of the project's steps made it. */
export async function localCaller(app: App, channel: 'tty' | 'cli'): Promise<Actor> {
  return (await stepCaller(app)) ?? { kind: 'person', name: userName(), channel };
}

/** A step can clear its environment, so this also looks for a running attempt among the process's ancestors. */
async function stepCaller(app: App): Promise<Actor | undefined> {
  const { store, evidence, environment } = app;
  const step = (run: string): Actor => ({ kind: 'agent', name: `a step of ${run}`, channel: STEP_CHANNEL });
  const { COUNTERSIGN_RUN: claimed, [ATTEMPT_VARIABLE]: attempt } = environment;
  if (attempt && isInside(evidence.root, attempt)) return step(claimed ?? 'a run');
  if (claimed && (await findRun(store.db, claimed))) return step(claimed);

  const running = await listRuns(store.db, { status: ['running'] });
  const line = running.length > 0 ? lineage() : [];
  for (const { id } of running) {
    for (const { attempts } of new RunHistory(await store.events(runStream(id))).visits.values()) {
      const group = attempts.at(-1)?.process;
      if (
        group &&
        line.some(({ pid, startedAt }) => pid === group.pid && compareStarts(startedAt, group.startedAt) === 0)
      )
        return step(id);
    }
  }
  return undefined;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
