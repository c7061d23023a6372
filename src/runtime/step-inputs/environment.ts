import { mkdirSync } from 'node:fs';
import { StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Visit } from '../../core/next/state.ts';
import { formatBytes } from '../../core/text/words.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { statOf } from '../../host/files/files.ts';
import { ATTEMPT_VARIABLE } from '../../host/process/process-table.ts';
import type { Environment } from '../../host/project/secrets.ts';
import type { ActiveRun } from '../engine/active-run.ts';

const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/;

const inheritedCache = new WeakMap<Environment, Record<string, string>>();

/**
 * A step's environment. In increasing precedence: the allowed variables of this process, the step's own, and those that
 * the engine sets.
 */
export function stepEnvironment(
  run: ActiveRun,
  visit: Pick<Visit<TaskStep>, 'step' | 'path'>,
  folder: Pick<AttemptFolder, 'dir' | 'outputDir'>,
  own: Record<string, string>,
): Record<string, string> {
  const { project, evidence, environment } = run.runtime;
  for (const [name, value] of Object.entries(own)) checkVariable(name, value);
  const shared = { RUN_WORKSPACE: evidence.workspace(run.id), STATE_DIR: project.stateDir(run.state.workflow.name) };
  for (const path of Object.values(shared)) if (!statOf(path)) mkdirSync(path, { recursive: true });
  return {
    ...inherited(environment),
    ...own,
    ...shared,
    STEP_OUTPUT_DIR: folder.outputDir,
    WORKFLOW_DIR: run.folder,
    ...run.purpose.place(run, visit.step).env,
    COUNTERSIGN_RUN: run.id,
    COUNTERSIGN_STEP_KEY: sha256(`${run.id} ${visit.path}`).slice(0, 32),
    [ATTEMPT_VARIABLE]: evidence.path(folder.dir),
  };
}

export function inherited(environment: Environment): Record<string, string> {
  let allowed = inheritedCache.get(environment);
  if (!allowed) {
    allowed = Object.fromEntries(
      Object.entries(environment).flatMap(([name, value]) =>
        value !== undefined && INHERITED.test(name) ? [[name, value]] : [],
      ),
    );
    inheritedCache.set(environment, allowed);
  }
  return allowed;
}

function checkVariable(name: string, value: string): void {
  const wayOut = 'Pass it through "stdin", or write it to a file and pass the path.';
  const bytes = Buffer.byteLength(value);
  if (bytes > LIMITS.variableBytes) {
    throw new StepError(
      `${name} is ${formatBytes(bytes)}, and an environment variable holds up to ${formatBytes(LIMITS.variableBytes)}. ${wayOut}`,
    );
  }
  if (value.includes('\0'))
    throw new StepError(`${name} holds a NUL byte, which an environment variable cannot. ${wayOut}`);
}
