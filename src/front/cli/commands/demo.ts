import { present } from '../../../app/decisions/present.ts';
import { copyDemo, DEMO_WORKFLOW, demoMornings } from '../../../app/demo/demo.ts';
import { continueRun } from '../../../app/runs/continue-run.ts';
import { planRun } from '../../../app/runs/plan-run.ts';
import { type RunView, runView } from '../../../app/views/run-view.ts';
import { count } from '../../../core/text/words.ts';
import { findProgram } from '../../../host/process/find-program.ts';
import type { Project } from '../../../host/project/project.ts';
import { startRun } from '../../../runtime/runs/start-run.ts';
import type { DemoPart } from '../../feature.ts';
import { type Command, EXIT, type Result } from '../command.ts';
import { renderPresentation } from '../render/decision.ts';
import { renderRun } from '../render/run.ts';
import { sectionsBeforeSteps } from '../render/run-summary.ts';
import { labelled, lines, oneLine, paragraphs } from '../render/text.ts';
import type { Session } from '../session.ts';
import { watch } from '../terminal/follow.ts';
import { Progress } from '../terminal/progress.ts';
import { addPortFlag, type ServeFlags, serveUntilStopped } from './serve.ts';

export const demo: Command<ServeFlags & { serve?: boolean }> = {
  usage: 'demo',
  summary: 'Run an example project in a scratch copy; it needs no key or set-up',
  examples: ['demo', 'demo --serve'],
  options: (parser) => addPortFlag(parser.option('--serve', 'then open it in the console, with its gate unanswered')),
  async run(session, _, flags) {
    const { style } = session;
    const parts = await Promise.all(session.features.flatMap((feature) => feature.demo?.() ?? []));
    const chapter = chapterPrinter(session);
    const project = copyDemo();
    session.moveTo(project.root);
    const self = process.argv[1] ?? '';
    if (!isOnPath(self)) session.program = ['node', self];
    session.say(
      `${style.bold("A shop's morning restock.")} Scripts read the till, work out an order, and ask you to sign it.`,
    );
    session.say(style.dim(`The shop is made up and the runs are real. This is a scratch copy, in ${project.root}`));

    const last = await showMornings(session, project, parts, chapter);
    if (last?.status !== 'succeeded' || session.signal.aborted) return cutShort(session, last);

    for (const { title, text, apply } of parts.flatMap(({ fix }) => fix ?? [])) {
      chapter(title, text);
      apply(project);
    }
    const plan = await planRun(project, { workflow: DEMO_WORKFLOW, cwd: project.root });
    const app = await session.app({ create: true });
    const id = await startRun(app, plan, await session.caller());
    const progress = new Progress(session);
    const onEvent = session.json ? undefined : progress.onEvent;
    await continueRun(app, id, { waitFor: 'nothing', onEvent, signal: session.signal }).finally(() => progress.stop());
    const parked = await runView(app, id);
    const [gate] = parked.decisions.filter(({ status }) => status === 'open');
    if (!gate) return cutShort(session, parked);
    session.say(`\n${sectionsBeforeSteps(parked, session)}`);

    chapter('Now there is an order, and it needs you', 'No timer, program or agent can approve this gate.');
    if (flags.serve) return serveUntilStopped(session, flags);
    if (session.isInteractive) await watch(session, id, {});
    const shown = session.isInteractive ? undefined : await present(app, gate.id);
    const run = await runView(app, id);
    const answer = run.status === 'waiting' ? session.command('approve', gate.id) : null;
    const next = [
      ...(answer ? [['Approve it', answer]] : []),
      ...parts.flatMap((part) => part.suggestions?.(last, session) ?? []),
      ['See how it stands', session.command('status')],
      ['Open the console', session.command('serve')],
      ['Check the record', session.command('audit')],
      ['Read the workflow', `${project.workflowFile(DEMO_WORKFLOW)}`],
    ];
    const text = (): string =>
      paragraphs(
        shown ? renderPresentation(shown, session, app.clock.now()) : `\n${renderRun(run, session, app.clock.now())}`,
        shown &&
          'There is no terminal to ask on, so the run waits. Only a person can approve it, in their own terminal.',
        labelled(next, style),
      );
    return {
      json: { ...run, project: project.root, answer },
      text,
      exit: run.status === 'failed' ? EXIT.failed : EXIT.done,
    };
  },
};

/** Whether `countersign` will still be on the PATH after this command. It is not in a checkout, nor under npx. */
function isOnPath(self: string): boolean {
  return findProgram('countersign') === self && process.env.npm_command === undefined;
}

/** Shows the healthy mornings and then today's, and returns the last run. */
async function showMornings(
  session: Session,
  project: Project,
  parts: DemoPart[],
  chapter: PrintChapter,
): Promise<RunView | undefined> {
  const { style } = session;
  chapter('A healthy week', lines(...parts.map(({ aboutHealthyWeek }) => aboutHealthyWeek)));
  let last: RunView | undefined;
  for await (const { daysAgo, run } of demoMornings(project, session.signal)) {
    last = run;
    if (run.status !== 'succeeded') break;
    if (daysAgo === 0)
      chapter(
        'Today the till renames a column',
        'The milk is running out, but the script exits 0 and passes every check.',
      );
    const sold = `${run.steps[0]?.metrics.units_per_day} units sold a day`;
    const day = daysAgo === 0 ? 'today' : `${count(daysAgo, 'day')} ago`;
    session.say(`${style.status(run.status)}  ${day.padEnd(10)}  ${style.dim(`${sold}, nothing to order`)}`);
    for (const text of parts.flatMap((part) => part.afterMorning?.(run, session) ?? [])) session.say(`\n${text}`);
  }
  return last;
}

type PrintChapter = (title: string, text: string) => void;

/** Returns a function that prints a chapter's heading, numbering the chapters in order. */
function chapterPrinter(session: Session): PrintChapter {
  let number = 0;
  return (title, text) => session.say(`\n${lines(session.style.bold(`${++number}. ${title}`), text)}\n`);
}

function cutShort(session: Session, run: RunView | undefined): Result {
  const why = run?.error ?? 'It was interrupted.';
  const text = (): string =>
    `\nThe demo could not go on. ${oneLine(why)}\nCheck this machine: ${session.command('doctor')}`;
  return { json: run ?? null, text, exit: EXIT.failed };
}
