import { StepError } from '../../../core/errors.ts';
import type { Visit } from '../../../core/next/state.ts';
import type { TaskStep } from '../../../core/workflow/workflow.ts';
import { sandboxObstacle } from '../../../host/sandbox/availability/probe.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Purpose } from '../../../runtime/purposes/purpose.ts';
import { WORKFLOW_PURPOSE } from '../../../runtime/purposes/workflow-purpose.ts';
import { fullName } from '../model/step-names.ts';
import { whyNeedsStandIn } from '../model/test-rules.ts';
import { isolated, placedLive, privatePathOf } from '../scratch/isolation.ts';
import { localRepository, standInRepository } from '../scratch/repositories.ts';
import { replyTo } from './replies.ts';
import { attemptWith, childWith, isFailure, standInFor } from './stand-ins.ts';
import type { TestRun } from './test-run.ts';

const EXAMPLES = {
  run: '{ exit_code: 0 }',
  agent: '{ text: Done. }',
  checkout: '{ files: { README.md: { text: Hello } } }',
};

/** How the engine runs a test: steps have stand-ins or are isolated, and nothing waits. */
export function testPurpose(test: TestRun): Purpose {
  const { scratch, suite } = test;
  return {
    turn: WORKFLOW_PURPOSE.turn,

    place: (run, step) =>
      test.isLive(run, step.address) ? placedLive(run, step, suite.host.project) : isolated(run, step, scratch),

    onStaged(run, event) {
      test.states.set(run.id, run.state);
      if (event.type === 'step.started' || event.type === 'step.skipped' || event.type === 'step.unreadable')
        test.visited.push({ run: run.id, path: event.path });
      replyTo(test, run, event);
    },

    async standIn(run, visit) {
      if (test.isLive(run, visit.path)) return false;
      const attempt = visit.kind === 'workflow' ? visit.own.retries : visit.own.attempts.length;
      const given = standInFor(test, run, visit, attempt);
      if (test.problem) return true;
      if (visit.kind === 'workflow') {
        if (given) await childWith(run, visit, given);
        return given !== undefined;
      }
      // A checkout that succeeds always runs, since later steps and gates need a real working tree.
      if (given && (visit.kind !== 'checkout' || isFailure(given))) await attemptWith(test, run, visit, given);
      else if (mayReallyRun(test, run, visit)) return false;
      return true;
    },

    async repository(run, visit, named) {
      const given = standInFor(test, run, visit, visit.own.attempts.length);
      if (given) return standInRepository(run, test.test.folder, given, named.ref);
      const real = suite.folders.get(run.state.workflow.name)?.real ?? run.folder;
      const local = await localRepository(run, visit.step, named, real);
      if (local) return local;
      askForStandIn(test, run, visit, 'checks out a repository that is not on this machine');
      throw new StepError('It needs a stand-in.');
    },
  };
}

/** Whether a step with no stand-in may start. If it may not, this fails the test. */
function mayReallyRun(test: TestRun, run: ActiveRun, visit: Visit<TaskStep>): boolean {
  const path = visit.kind === 'run' && !whyNeedsStandIn(visit.step) && privatePathOf(run, visit);
  const reason = path ? `could read your keys or logins through ${path}` : whyNeedsStandIn(visit.step);
  const obstacle = reason ? undefined : sandboxObstacle();
  test.scratch.isUsed = true;
  if (reason) askForStandIn(test, run, visit, reason);
  else if (obstacle && test.suite.settings.sandbox === 'off') test.suite.warnOfNoSandbox(obstacle.problem);
  else if (obstacle) {
    const wayOut = `Give it a stand-in, or set "sandbox: off" in countersign.yaml to run it with all your access. To get a sandbox: ${obstacle.hint}`;
    test.fail(
      [],
      `"${visit.step.id}" did not run. A test runs a script only in a sandbox, and ${obstacle.problem}.\n${wayOut}`,
    );
  }
  return test.problem === undefined;
}

function askForStandIn(test: TestRun, run: ActiveRun, { path, kind }: Visit<TaskStep>, reason: string): void {
  const key = test.suite.names.shortest(fullName(run.state.created, path));
  const live = kind === 'checkout' ? '' : ` To run it for real, use --live ${key}.`;
  const fix = `Add steps: { ${key}: ${EXAMPLES[kind]} }.${live}`;
  test.fail(['steps'], `"${key}" ${reason}, so it needs a stand-in. It did not run.\n${fix}`);
}
