import { onTestFinished } from 'vitest';
import { findProject, openApp } from '../../src/app/app.ts';
import { recordAnswer } from '../../src/app/decisions/answer.ts';
import { present } from '../../src/app/decisions/present.ts';
import { inbox } from '../../src/app/lists/lists.ts';
import { continueRun } from '../../src/app/runs/continue-run.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { runView } from '../../src/app/views/run-view.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';
import type { TestProject } from './project.ts';

const PERSON = { kind: 'person', name: 'tester', channel: 'tty' };

/** Starts `main` in the test's own process, on a real store with real steps, and carries it as far as it goes. */
export async function runInProcess(p: TestProject, clock = undefined) {
  p.completeSettings();
  const project = findProject(p.root);
  const app = await openApp(project, { create: true, environment: p.env, clock });
  onTestFinished(() => app.close());
  const id = await startRun(app, await planRun(project, { workflow: 'main', cwd: p.root }), PERSON);
  const advance = () => continueRun(app, id, { waitFor: 'nothing' });
  await advance();
  return {
    app,
    id,
    advance,
    view: () => runView(app, id),
    open: () => inbox(app),
    /** Reads the open decision and answers it. If its content has changed, reads and answers the one that follows. */
    async answer(option: string, by = PERSON) {
      const [decision] = await inbox(app);
      await present(app, decision.id, by);
      const refusal = await recordAnswer(app, decision.id, { option }, by).then(
        () => undefined,
        (error) => (error.code === 'content_changed' ? error : Promise.reject(error)),
      );
      await advance();
      return refusal ? this.answer(option, by) : runView(app, id);
    },
  };
}
