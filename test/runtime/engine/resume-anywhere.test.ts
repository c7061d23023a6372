import { mkdirSync, renameSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { answer } from '../../../src/app/decisions/answer.ts';
import { present } from '../../../src/app/decisions/present.ts';
import { continueRun } from '../../../src/app/runs/continue-run.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { decodeEvent } from '../../../src/core/journal/chain.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { workflow } from '../../support/project.ts';
import { batches, CHILD, workflows } from './generated-workflows.ts';

const PERSON = { kind: 'person', name: 'tester', channel: 'tty' };

/** Each is written in one transaction with the event after it, so no stop can fall between the two. */
const HAS_A_TWIN = /^(workflow\.run_added|project\.|run\.created|run\.finished|child\.moved)/;

/** Carries a run to its end, with "revise" for a gate's first visit and "yes" otherwise. */
async function finish(app, id) {
  while ((await continueRun(app, id, { waitFor: 'nothing' })) === 'waiting') {
    const gate = (await runView(app, id)).decisions.find(({ status }) => status === 'open');
    const isFirstDraft = gate.options.length > 1 && gate.path.endsWith('#1');
    await present(app, gate.id, PERSON);
    await answer(app, gate.id, { option: isFirstDraft ? 'revise' : 'yes' }, PERSON);
  }
  const { status, error, outputs, outcomes, steps, decisions, loops } = await runView(app, id);
  const completed = ({ history }) => history.filter((attempt) => attempt.status !== 'interrupted').length;
  return {
    ...{ status, error, outputs, outcomes },
    items: loops.map(({ summary }) => summary),
    steps: steps.map((step) => `${step.path} ${step.status} ${completed(step)}`).sort(),
    answers: decisions.map(({ path, option }) => `${path} ${option}`).sort(),
  };
}

async function withEmptyStore(project, work) {
  rmSync(project.storeDir, { recursive: true, force: true });
  // An empty store beside evidence is refused as lost, so the evidence is away while it opens.
  const aside = `${project.runsDir}.aside`;
  mkdirSync(project.runsDir, { recursive: true });
  renameSync(project.runsDir, aside);
  const app = await openApp(project, { create: true });
  renameSync(aside, project.runsDir);
  return work(app).finally(() => app.close());
}

test.for([
  ['a run', workflows, 5],
  ['a batch with retries', batches, Number(process.env.BATCH_RUNS ?? 3)],
])('%s that is stopped after any event, and resumed, ends as it would have', async ([, generated, numRuns]) => {
  let stops = 0;
  const property = fc.asyncProperty(generated, async (definition) => {
    const p = workflow(definition, { 'workflows/child/workflow.yaml': CHILD, 'countersign.yaml': 'sandbox: off' });
    const project = findProject(p.root);
    const { id, unstopped, journal } = await withEmptyStore(project, async (app) => {
      const id = await startRun(app, await planRun(project, { workflow: 'main', cwd: p.root }), PERSON);
      const unstopped = await finish(app, id);
      const { rows } = await sql`select stream, body from events order by rowid`.execute(app.store.db);
      return { id, unstopped, journal: rows.map(({ stream, body }) => ({ stream, event: decodeEvent(body) })) };
    });

    // Latest first: a resumed run rewrites only evidence that is later than its stop.
    for (let length = journal.length - 1; length > 0; length--) {
      const { type } = journal[length - 1].event;
      if (HAS_A_TWIN.test(type)) continue;
      const resumed = await withEmptyStore(project, async (app) => {
        await app.store.write(async (tx) => {
          for (const { stream, event } of journal.slice(0, length)) await tx.append(stream, [event]);
        });
        return finish(app, id);
      });
      expect(resumed, `stopped after event ${length}, ${type}`).toEqual(unstopped);
      stops++;
    }
  });

  await fc.assert(property, { seed: 2026, numRuns, endOnFailure: true });
  expect(stops).toBeGreaterThan(20 * numRuns);
});
