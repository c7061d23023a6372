import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { sha256 } from '../../core/hash.ts';
import { mapValues } from '../../core/json/json.ts';
import type { Visit } from '../../core/next/state.ts';
import { PROMPT, STDOUT } from '../../core/runs/evidence.ts';
import type { AttachedTurn } from '../../core/turns/attached-turn.ts';
import type { AgentStep } from '../../core/workflow/workflow.ts';
import { AttemptFolder, attemptDir } from '../../host/evidence/attempt-folder.ts';
import { MASKED_FOLDER } from '../../host/evidence/evidence.ts';
import { checkBeforeAttempt } from '../attempt/check-before-attempt.ts';
import { type Job, workdirOf } from '../attempt/job.ts';
import type { Ending } from '../attempt/supervise.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { stepEnvironment } from '../step-inputs/environment.ts';
import { fingerprintInputs } from '../step-inputs/fingerprints.ts';
import { applyToolReports } from '../turns/judge/tool-reports.ts';
import { recordMemory } from '../turns/memory/record-memory.ts';
import { writePrompt } from '../turns/prompt/write-prompt.ts';
import { Turn } from '../turns/turn.ts';
import { AttachedFolder } from './attached-folder.ts';
import calling from './calling.md?raw';

/** A turn that has ended, in the terms in which any attempt is judged. */
export interface EndedTurn extends Pick<Job, 'judge' | 'after'> {
  folder: AttemptFolder;
  ending: Ending;
}

/** The rest of a step's environment is this process's own, which is not for the journal. */
const FOLDERS = ['STEP_OUTPUT_DIR', 'WORKFLOW_DIR', 'RUN_WORKSPACE', 'STATE_DIR'];
const CAUSES = { submitted: 'exit', timeout: 'timeout', cancelled: 'abort' } as const;

/**
 * Takes an attached turn one stage on: offers it, starts it once it is claimed, or collects it once it has ended.
 * Between these the run parks. A person may have to be asked something before either of the first two.
 */
export async function advanceAttached(
  run: ActiveRun,
  visit: Visit<AgentStep>,
  signal: AbortSignal,
): Promise<EndedTurn | undefined> {
  const { path, step } = visit;
  const turn = run.state.attached.get(path);
  if (turn?.open && turn.ending) return collect(run, { ...turn, open: turn.open, ending: turn.ending });
  const codeHash = await checkBeforeAttempt(run, visit);
  if (codeHash === undefined || signal.aborted) return undefined;
  if (turn) await start(run, visit, codeHash, signal);
  else run.ledger.stage({ type: 'turn.offered', path, agent: step.agent, timeoutMs: step.timeoutMs });
  return undefined;
}

async function start(run: ActiveRun, visit: Visit<AgentStep>, codeHash: string, signal: AbortSignal): Promise<void> {
  const { path, step, scope, own } = visit;
  const attempt = own.attempts.length + 1;
  const { masker, names } = run.secrets();
  const { evidence } = run.runtime;
  const folder = new AttachedFolder(
    evidence,
    AttemptFolder.create(evidence, attemptDir(run.id, path, attempt), masker).dir,
    masker,
  );
  mkdirSync(folder.outputDir);
  const context = run.context({ scope });
  const turn = await Turn.open({ run, visit, context, folder, signal });
  try {
    const workdir = workdirOf(run, step, context) ?? null;
    const prompt = readFileSync(await writePrompt(turn, calling));
    evidence.syncFolders(folder.dir);
    const given = {
      ...run.runtime.settings().agents.get(step.agent)?.env,
      ...mapValues(step.env, (value) => render(value, context)),
    };
    const variables = mapValues(given, (value) => masker.text(value));
    const all = stepEnvironment(run, visit, folder, variables);
    const env = Object.fromEntries(
      Object.entries(all).filter(([name]) => Object.hasOwn(variables, name) || FOLDERS.includes(name)),
    );
    run.ledger.stage({
      type: 'attempt.started',
      path,
      attempt,
      dir: folder.dir,
      process: null,
      codeHash,
      inputs: await fingerprintInputs(run, visit, workdir ?? folder.outputDir),
      sandbox: 'none',
      agent: step.agent,
      attached: {
        origin: turn.origin,
        workdir,
        env,
        masks: names,
        prompt: { bytes: prompt.length, hash: sha256(prompt) },
      },
    });
  } catch (error) {
    if (error instanceof StepError) folder.remove();
    throw error;
  } finally {
    await turn.close();
  }
}

function collect(
  run: ActiveRun,
  { agent, open, ending, calls }: AttachedTurn & Required<Pick<AttachedTurn, 'open' | 'ending'>>,
): EndedTurn {
  const { runtime } = run;
  const { origin, dir, prompt } = open;
  const { masker } = run.secrets();
  new AttachedFolder(runtime.evidence, dir, masker).moveToEvidence();
  const folder = new AttemptFolder(runtime.evidence, dir, masker);
  const turn = { runtime, origin, masker, calls, agent, dir };
  // An owner that died while it judged this turn may have left these.
  for (const name of [STDOUT, MASKED_FOLDER]) rmSync(folder.path(name), { recursive: true, force: true });
  if (ending.cause === 'submitted') folder.record(STDOUT).write(ending.reply);
  return {
    folder,
    ending: { code: 0, cause: CAUSES[ending.cause] },
    after: (result) => recordMemory(result, turn),
    judge: (result) => applyToolReports({ ...result, records: { ...result.records, [PROMPT]: prompt } }, turn),
  };
}
