import { render } from '../../core/expression/template.ts';
import { mapValues } from '../../core/json/json.ts';
import { orElse } from '../../core/next/command.ts';
import { likelyNext } from '../../core/next/likely-next.ts';
import type { Visit } from '../../core/next/state.ts';
import type { ScriptStep } from '../../core/workflow/workflow.ts';
import { attemptDir } from '../../host/evidence/attempt-folder.ts';
import { workdirOf } from '../attempt/job.ts';
import { stepEnvironment } from '../attempt/step-environment.ts';
import type { ActiveRun } from './active-run.ts';

/** While a script runs with no sandbox, has the next one's shell started, held. A wrong guess costs only that shell. */
export function startAhead(run: ActiveRun, running: Visit<ScriptStep>): void {
  const likely = run.shells.isGettingReady ? likelyNext(running) : undefined;
  if (likely?.step.kind !== 'run') return;
  const { step, path, scope } = likely;
  if (step.sandbox !== running.step.sandbox || !isKnownAhead(step)) return;
  const context = run.context({ scope });
  const expect = (): void => {
    const own = mapValues(step.env, (value) => render(value, context));
    const dir = attemptDir(run.id, path, 1);
    const env = stepEnvironment(run, { step, path }, { dir, outputDir: run.runtime.evidence.outputDir({ dir }) }, own);
    run.shells.expect({
      script: step.command,
      cwd: workdirOf(run, step, context) ?? run.folder,
      env,
      stdin: undefined,
    });
  };
  // Whatever is wrong with the step is reported when its turn comes.
  orElse(expect, () => {});
}

/** No secret is handed to a step that may never run. */
function isKnownAhead({ env, workdir, stdin, secrets }: ScriptStep): boolean {
  const references = [...Object.values(env), ...(workdir ? [workdir] : [])].flatMap((value) => value.references);
  return !stdin && Object.keys(secrets).length === 0 && references.every(([root]) => root !== 'steps');
}
