import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import { serverSecrets } from '../../core/settings/mcp-servers.ts';
import { count, list } from '../../core/text/words.ts';
import { isError } from '../../core/yaml/problem.ts';
import { diskSpace } from '../../host/disk/disk.ts';
import { describeSpace, diskLevel, isLow } from '../../host/disk/disk-space.ts';
import { explainHostError } from '../../host/explain-error.ts';
import { statOf } from '../../host/files/files.ts';
import { isNodeAtLeast } from '../../host/package.ts';
import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { type Validation, validateAll } from '../../host/project/validation/validate.ts';
import { type AgentTrial, agentProbes } from './doctor-agents.ts';
import { checkSandbox } from './doctor-sandbox.ts';
import { storeProbes } from './doctor-store.ts';
import { unsetSecrets } from './unset-secrets.ts';

export interface DoctorCheck {
  name: string;
  status: 'ok' | 'warning' | 'error';
  message: string;
  hint?: string | undefined;
}

export type Diagnosis = Omit<DoctorCheck, 'name'>;

const OLDEST_NODE = '20.19';
const LOW_DISK_BYTES = 200 * 1024 * 1024;

/** Checks the host and the project. It changes neither, but for the record that Seatbelt works. */
export async function doctor(
  project: Project,
  trial: AgentTrial = {},
): Promise<{ ok: boolean; checks: DoctorCheck[] }> {
  const validation = project.exists ? await validateAll(project, project.root) : undefined;
  const probes: Record<string, () => Diagnosis | Promise<Diagnosis>> = {
    node,
    bash,
    sandbox: () => checkSandbox(project),
    ...storeProbes(project),
    disk: () => disk(project),
    project: () => definitions(project, validation),
    secrets: () => secrets(project, validation),
    ...agentProbes(project, trial),
  };
  const checks: DoctorCheck[] = [];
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

function disk({ root, dataDir }: Project): Diagnosis {
  const folder = statOf(dataDir) ? dataDir : root;
  accessSync(folder, constants.W_OK);
  const space = diskSpace(folder);
  const message = describeSpace(space);
  return isLow(diskLevel(space)) || space.bytes.free < LOW_DISK_BYTES
    ? { status: 'warning', message, hint: 'Free some space: a run stops when the disk fills.' }
    : { status: 'ok', message };
}

function definitions(project: Project, validation: Validation | undefined): Diagnosis {
  if (!validation)
    return {
      status: 'warning',
      message: `${project.root} is not in a project.`,
      hint: 'Start one with "countersign init".',
    };
  const { problems } = validation;
  const errors = problems.filter(isError).length;
  const message = `${count(project.workflowNames().length, 'workflow')} in ${project.root}`;
  if (problems.length === 0) return { status: 'ok', message };
  const status = errors > 0 ? 'error' : 'warning';
  const hint = 'See them with "countersign validate".';
  return { status, message: `${message}, with ${count(errors || problems.length, status)}`, hint };
}

function secrets(project: Project, validation: Validation | undefined): Diagnosis {
  const { settings } = loadSettings(project);
  // A model's key may be any one of several, so the agent's own check looks for that.
  const ofAgents = [...settings.agents.values()].flatMap((agent) => [
    ...Object.values(agent.secrets),
    ...serverSecrets(agent.mcpServers),
  ]);
  const definitions = validation?.loader.definitions.values() ?? [];
  const unset = unsetSecrets(project, definitions, [...ofAgents, ...settings.engineSecrets]);
  return unset.length > 0
    ? { status: 'warning', message: `Not set: ${list(unset)}`, hint: "Export them, or add them to the project's .env." }
    : { status: 'ok', message: 'None that is named is missing' };
}
