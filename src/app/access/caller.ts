import { userInfo } from 'node:os';
import type { Actor } from '../../core/access/actor.ts';
import { callerOn, STEP_CHANNEL } from '../../core/access/permissions.ts';
import { detectCodingAgent } from '../../core/agents/coding-agents.ts';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { isInside } from '../../host/files/files.ts';
import { ATTEMPT_VARIABLE, compareStarts, lineage, type ProcessInfo } from '../../host/process/process-table.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { findRun, listRuns } from '../../host/store/records/runs.ts';
import { personChannels } from '../../runtime/settings.ts';
import type { App } from '../app.ts';

/** Who runs this command: one of the project's steps, a coding agent, a program on a pipe or a person. */
export async function localCaller(app: App, channel: 'tty' | 'cli'): Promise<Actor> {
  const step = await stepCaller(app);
  if (step) return step;
  const agent = detectCodingAgent(app.environment);
  return agent ? { kind: 'agent', name: agent, channel } : callerOn(channel, accountName(), personChannels(app));
}

/**
 * Who replies to an MCP client's dialogs: the user, unless a step started the server. Clients start their servers on a
 * pipe and with their own variables set, so here neither says anything about who is there.
 */
export async function dialogUser(app: App): Promise<Actor> {
  return (await stepCaller(app)) ?? { kind: 'person', name: accountName(), channel: 'elicitation' };
}

/** A step can clear its environment, so this also looks for a running attempt among the process's ancestors. */
async function stepCaller(app: App): Promise<Actor | undefined> {
  const { store, evidence, environment } = app;
  const { COUNTERSIGN_RUN: claimed, [ATTEMPT_VARIABLE]: attempt } = environment;
  if (attempt && isInside(evidence.root, attempt)) return stepActor(claimed ?? 'a run');
  if (claimed && (await findRun(store.db, claimed))) return stepActor(claimed);

  const groups = await runningGroups(app);
  const run = groups.length > 0 ? runAmong(groups, lineage()) : undefined;
  return run ? stepActor(run) : undefined;
}

export function stepActor(run: string): Actor {
  return { kind: 'agent', name: `a step of ${run}`, channel: STEP_CHANNEL };
}

type RunGroup = ProcessGroup & { run: string };

/** The process group of each step's latest attempt, in every run that is going on. */
export async function runningGroups({ store }: App): Promise<RunGroup[]> {
  const groups: RunGroup[] = [];
  for (const { id } of await listRuns(store.db, { status: ['running'] })) {
    for (const { attempts } of (await historyOf(store, id)).visits.values()) {
      const group = attempts.at(-1)?.process;
      if (group) groups.push({ ...group, run: id });
    }
  }
  return groups;
}

/** The run that one of a process's ancestors is a step of. */
export function runAmong(groups: RunGroup[], line: ProcessInfo[]): string | undefined {
  return groups.find((group) =>
    line.some(({ pid, startedAt }) => pid === group.pid && compareStarts(startedAt, group.startedAt) === 0),
  )?.run;
}

export function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
