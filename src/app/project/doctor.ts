import { spawnSync } from 'node:child_process';
import { accessSync, constants, statfsSync } from 'node:fs';
import { isError } from '../../core/definition/problem.ts';
import { engineSecrets } from '../../core/definition/secret-names.ts';
import { isTask } from '../../core/definition/workflow.ts';
import { messageOf } from '../../core/errors.ts';
import { count, formatBytes, list } from '../../core/words.ts';
import { statOf } from '../../host/files.ts';
import { isNodeAtLeast } from '../../host/package.ts';
import type { Project } from '../../host/project/project.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { sandboxObstacle } from '../../host/sandbox/bubblewrap.ts';
import { explainHostError } from '../../host/store/sqlite.ts';
import { type AgentTrial, agentProbes } from './doctor-agents.ts';
import { storeProbes } from './doctor-store.ts';
import { type Validation, validateWithLadder } from './validate.ts';

export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'error';
  message: string;
  hint?: string | undefined;
}

export type Diagnosis = Omit<Check, 'name'>;

const OLDEST_NODE = '20.19';
const LOW_DISK_BYTES = 200 * 1024 * 1024;

/** Checks the host and the project. It changes neither. */
export async function doctor(project: Project, trial: AgentTrial = {}): Promise<{ ok: boolean; checks: Check[] }> {
  const validation = project.exists ? await validateWithLadder(project, project.root) : undefined;
  const probes: Record<string, () => Diagnosis | Promise<Diagnosis>> = {
    node,
    bash,
    sandbox: () => sandbox(project),
    ...storeProbes(project),
    disk: () => disk(project),
    project: () => definitions(project, validation),
    secrets: () => secrets(project, validation),
    ...agentProbes(project, trial),
  };
  const checks: Check[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    try {
      checks.push({ name, ...(await probe()) });
    } catch (error) {
      const known = explainHostError(error);
      checks.push({ name, status: 'error', message: messageOf(known ?? error), hint: known?.hint });
    }
  }
  return { ok: checks.every(({ status }) => status !== 'error'), checks };
}

function node(): Diagnosis {
  const message = `Node ${process.versions.node}`;
  return isNodeAtLeast(OLDEST_NODE)
    ? { status: 'ok', message }
    : { status: 'error', message, hint: `Install Node ${OLDEST_NODE} or later.` };
}

function bash(): Diagnosis {
  const { stdout } = spawnSync('bash', ['--norc', '-c', 'echo "$BASH_VERSION"'], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return stdout
    ? { status: 'ok', message: `bash ${stdout.trim()}` }
    : { status: 'error', message: 'bash is not on the PATH.', hint: 'Install it: every step runs under it.' };
}

function sandbox(project: Project): Diagnosis {
  const { sandbox: wanted } = loadSettings(project).settings;
  const exposed = 'Steps can read and change all that you can, the store and .env included.';
  if (wanted === 'off') return { status: 'warning', message: `Off in countersign.yaml. ${exposed}` };
  const obstacle = sandboxObstacle();
  if (!obstacle) return { status: 'ok', message: 'bubblewrap works' };
  const { problem, hint } = obstacle;
  return wanted === 'required'
    ? { status: 'error', message: `Required, but ${problem}. No step will start.`, hint }
    : { status: 'warning', message: `None, because ${problem}. ${exposed}`, hint };
}

function disk({ root, dataDir }: Project): Diagnosis {
  const folder = statOf(dataDir) ? dataDir : root;
  accessSync(folder, constants.W_OK);
  const { bavail, bsize } = statfsSync(folder);
  const message = `${formatBytes(bavail * bsize)} free`;
  return bavail * bsize > LOW_DISK_BYTES
    ? { status: 'ok', message }
    : { status: 'warning', message, hint: 'Free some space: a run stops when the disk fills.' };
}

function definitions(project: Project, validation: Validation | undefined): Diagnosis {
  if (!validation)
    return {
      status: 'warning',
      message: `${project.root} is not in a project.`,
      hint: 'Start one with "countersign init".',
    };
  const errors = validation.problems.filter(isError).length;
  const message = `${count(project.workflowNames().length, 'workflow')} in ${project.root}`;
  return errors > 0
    ? {
        status: 'error',
        message: `${message}, with ${count(errors, 'error')}`,
        hint: 'See them with "countersign validate".',
      }
    : { status: 'ok', message };
}

function secrets(project: Project, validation: Validation | undefined): Diagnosis {
  const steps = [...(validation?.loader.definitions.values() ?? [])].flatMap(({ workflow }) =>
    [...workflow.all.values()].filter(isTask),
  );
  const { settings } = loadSettings(project);
  const used = [...steps, ...settings.agents.values()].flatMap((user) => Object.values(user.secrets));
  const names = [...new Set([...used, ...engineSecrets(settings)])];
  const known = new Secrets(project, process.env);
  const missing = names.filter((name) => known.get(name) === undefined);
  if (missing.length > 0)
    return {
      status: 'warning',
      message: `Not set: ${list(missing)}`,
      hint: "Export them, or add them to the project's .env.",
    };
  return {
    status: 'ok',
    message: names.length > 0 ? `All that are named are set: ${list(names)}` : 'No step names one',
  };
}
