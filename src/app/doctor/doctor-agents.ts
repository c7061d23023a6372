import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ENGINE } from '../../core/access/actor.ts';
import { adviceFor } from '../../core/agents/explain-failure.ts';
import { PROFILES } from '../../core/agents/profiles.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Agent, LaunchedAgent } from '../../core/settings/agent-settings.ts';
import { fill } from '../../core/text/fill.ts';
import { count } from '../../core/text/words.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { statOf } from '../../host/files/files.ts';
import { findProgram } from '../../host/process/find-program.ts';
import { Project } from '../../host/project/project.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { embedded } from '../../host/store/sqlite/embedded.ts';
import { Store } from '../../host/store/store.ts';
import { drive } from '../../runtime/engine/drive.ts';
import { WORKFLOW_PURPOSE } from '../../runtime/purposes/workflow-purpose.ts';
import { startRun } from '../../runtime/runs/start-run.ts';
import { appOn } from '../app.ts';
import { PROJECTIONS } from '../features.ts';
import { planRun } from '../runs/plan-run.ts';
import type { Diagnosis } from './doctor.ts';
import trial from './doctor-trial.yaml?raw';

export interface AgentTrial {
  /** Give each agent one turn, which spends a few tokens. */
  agents?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

type Probe = () => Diagnosis | Promise<Diagnosis>;

/** One check for each agent in the settings. */
export function agentProbes(project: Project, { agents, signal }: AgentTrial): Record<string, Probe> {
  const known = [...loadSettings(project).settings.agents.values()];
  if (agents && known.length === 0)
    return {
      agents: () => ({
        status: 'warning',
        message: 'There is no agent to try.',
        hint: 'Add one to countersign.yaml, such as agents: { default: { acp: claude } }.',
      }),
    };
  const probe = (agent: Agent): ReturnType<Probe> => {
    if (agent.kind === 'attached') return { status: 'ok', message: 'Attached: it takes turns over "countersign mcp"' };
    return agents ? runTrialTurn(project, agent, signal) : checkSetup(project, agent);
  };
  return Object.fromEntries(known.map((agent) => [`agent ${agent.name}`, () => probe(agent)]));
}

function checkSetup(project: Project, agent: LaunchedAgent): Diagnosis {
  const program = agent.kind === 'acp' && typeof agent.acp === 'string' && PROFILES[agent.acp].command[0];
  if (program && !agent.env.PATH && !findProgram(program))
    return { status: 'warning', message: `${program} is not on the PATH.`, hint: adviceFor(agent, 'missing_agent') };
  const [script = ''] = agent.kind === 'command' ? [agent.command].flat() : [];
  const [path] = /^\.\.?\/[\w./-]+(?=\s|$)/.exec(script) ?? [];
  if (path && !statOf(project.expand(script)) && !statOf(project.expand(path)))
    return { status: 'warning', message: `There is no file ${path}.`, hint: 'Give its path from the project.' };
  const secrets = new Secrets(project, process.env);
  const isGiven = (name: string): unknown => agent.env[name] ?? agent.secrets[name] ?? secrets.get(name);
  if (agent.kind === 'model' && agent.needsKey && !agent.keys.some(isGiven))
    return { status: 'warning', message: `${agent.keys[0]} is not set.`, hint: adviceFor(agent, 'bad_key') };
  return { status: 'ok', message: 'Not tried. "doctor --agents" gives it a turn' };
}

/** A real run of one step, with a store of its own, so that the project's history and its notices know nothing of it. */
async function runTrialTurn(
  project: Project,
  agent: LaunchedAgent,
  signal: AbortSignal | undefined,
): Promise<Diagnosis> {
  if (signal?.aborted) return { status: 'error', message: 'It was not tried.' };
  const scratch = new Project(realpathSync(mkdtempSync(join(tmpdir(), 'countersign-doctor-'))));
  const { dataDir, storeDir, storeFile, runsDir } = scratch;
  const borrowed = Object.assign(new Project(project.root, project.extensions), {
    dataDir,
    storeDir,
    storeFile,
    runsDir,
  });
  borrowed.prepare();
  const app = appOn(borrowed, await Store.open(embedded(storeFile), PROJECTIONS));
  app.purpose = async () => ({ ...WORKFLOW_PURPOSE, place: () => ({ hidden: [project.storeDir] }) });
  try {
    const file = join(scratch.root, 'trial.yaml');
    writeFileSync(file, fill(trial, { agent: agent.name }));
    const run = await startRun(app, await planRun(borrowed, { workflow: file, cwd: scratch.root }), ENGINE);
    await drive(app, run, { signal });
    return judge(agent, await app.store.events(runStream(run)));
  } finally {
    await app.close();
    rmSync(scratch.root, { recursive: true, force: true });
  }
}

function judge(agent: LaunchedAgent, events: Recorded[]): Diagnosis {
  const started = events.find((event) => event.type === 'attempt.started');
  const result = events.find((event) => event.type === 'attempt.finished');
  if (!started || !result) {
    const ended = events.find((event) => event.type === 'run.finished');
    return { status: 'error', message: ended?.error ?? 'Its turn did not start.' };
  }
  if (result.status !== 'succeeded')
    return { status: result.status === 'limited' ? 'warning' : 'error', message: result.error ?? 'Its turn failed.' };

  const tokens = result.usage && ` and ${count(result.usage.inputTokens + result.usage.outputTokens, 'token')}`;
  const message = `A turn took ${formatDuration(result.at - started.at)}${tokens ?? ''}`;
  return agent.kind === 'command' || events.some(({ type }) => type === 'tool.called')
    ? { status: 'ok', message }
    : {
        status: 'warning',
        message: `${message}, but it did not call the tool that it was asked to.`,
        hint: 'Check that its model can call tools, and that it takes MCP servers.',
      };
}
