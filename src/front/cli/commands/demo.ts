import { present } from '../../../app/present.ts';
import { planRun, startRun } from '../../../app/start-run.ts';
import { runView } from '../../../app/views/run-view.ts';
import { type Command, EXIT } from '../command.ts';
import { watch } from '../follow.ts';
import { renderPresentation } from '../render/decision.ts';
import { renderRun } from '../render/run.ts';
import { labelled, paragraphs } from '../render/text.ts';

export const demo: Command = {
  usage: 'demo',
  summary: 'Run an example project in a scratch copy; it needs no key or set-up',
  examples: ['demo'],
  async run(session) {
    const { style } = session;
    const { copyDemo, DEMO_WORKFLOW } = await import('../../../app/demo.ts');
    const project = copyDemo();
    session.moveTo(project.root);
    // The demo is often run from a checkout, where `countersign` is not on the PATH.
    session.program = ['node', process.argv[1] ?? ''];
    session.say(
      `${style.bold("A shop's morning restock.")} Scripts work out an order, the engine checks their work, and you sign it.`,
    );
    session.say(style.dim(`This is a scratch copy, in ${project.root}\n`));

    const plan = await planRun(project, { workflow: DEMO_WORKFLOW, cwd: project.root });
    const app = await session.app({ create: true });
    const id = await startRun(app, plan, await session.caller());
    await watch(session, id, { snapshot: plan.snapshot });

    const [gate] = (await runView(app, id)).decisions.filter(({ status }) => status === 'open');
    const shown = gate && !session.isInteractive ? await present(app, gate.id, await session.caller()) : undefined;
    const run = await runView(app, id);
    const answer = gate && session.command('approve', gate.id);
    const next = [
      ...(answer ? [['Approve it', answer]] : []),
      ['See the run', session.command('show', id)],
      ['Check the record', session.command('audit')],
      ['Read the workflow', `${project.workflowFile(DEMO_WORKFLOW)}`],
    ];
    const text = (): string =>
      `\n${paragraphs(
        shown ? renderPresentation(shown, session, app.clock.now()) : renderRun(run, session, app.clock.now()),
        shown && 'There is no terminal to ask on, so the run waits. No timer or flag can approve this gate.',
        labelled(next, style),
      )}`;
    return {
      json: { ...run, project: project.root, answer: answer ?? null },
      text,
      exit: run.status === 'failed' ? EXIT.failed : EXIT.done,
    };
  },
};
