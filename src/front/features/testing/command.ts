import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { FEATURES } from '../../../app/features.ts';
import { lookUp } from '../../../app/lists/lists.ts';
import { CountersignError, codeOf } from '../../../core/errors.ts';
import {
  junitReport,
  recordTest,
  runTests,
  type TestHost,
  type TestResult,
  unapprovedAgentWrites,
} from '../../../features/testing/index.ts';
import { statOf } from '../../../host/files/files.ts';
import { type Command, EXIT, type Result } from '../../cli/command.ts';
import { safe } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';
import { renderRecorded, renderResult, renderSummary } from './render.ts';

interface Options {
  record?: string;
  name?: string;
  live?: string[];
  junit?: string;
}

export const testCommand: Command<Options> = {
  usage: 'test [workflow] [names...]',
  summary: "Run workflows' tests, with stand-ins for their risky steps",
  examples: ['test', 'test digest quiet-day --live draft', 'test --record r-3k9f --name quiet-day'],
  options: (parser) =>
    parser
      .option('--record <run>', 'write a test and its fixtures from a real run')
      .option('--name <name>', "name the recorded test; the default is the run's id")
      .option('--live <step>', 'run this step for real', (step, steps: string[] = []) => [...steps, step])
      .option('--junit <file>', 'also write the results as JUnit XML'),

  async run(session, [workflow, ...names], options) {
    const { record, live, junit } = options;
    if (record !== undefined && (live || names.length > 0))
      throw new CountersignError('usage', "--record cannot go with --live or with a test's name.", {
        hint: 'Record first. To name the new test, use --name.',
      });
    if (record !== undefined) return recordRun(session, record, workflow, options);
    if (options.name !== undefined)
      throw new CountersignError('usage', '--name goes only with --record.', {
        hint: 'To run one test, write "countersign test WORKFLOW NAME".',
      });

    const { project, surroundings, cwd, signal } = session;
    const warn = (text: string): void => session.warn(safe(text));
    const agentWrites = live && statOf(project.dataDir) ? await unapprovedAgentWrites(await session.app()) : [];
    const host: TestHost = { project, environment: surroundings.env, features: FEATURES, warn, agentWrites };
    const onResult = (result: TestResult): void => session.say(renderResult(result, session.style));
    const report = await runTests(host, { workflow, cwd, names, live, signal, onResult });
    if (junit !== undefined) writeJunit(resolve(cwd, junit), report.tests);
    return {
      json: report.tests.map((test) => {
        const { steps = [], options = [] } = report.unreached.find((it) => it.workflow === test.workflow) ?? {};
        return { ...test, unreached: { steps, options } };
      }),
      text: () => renderSummary(report, session),
      exit: report.tests.every(({ passed }) => passed) ? EXIT.done : EXIT.failed,
    };
  },
};

async function recordRun(
  session: Session,
  typed: string,
  workflow: string | undefined,
  { name, junit }: Options,
): Promise<Result> {
  const app = await session.app();
  const { id: run } = await lookUp(app, typed, 'run');
  const recorded = await recordTest(app, { run, workflow, name, signal: session.signal });
  if (junit !== undefined) writeJunit(resolve(session.cwd, junit), [recorded]);
  return { json: [recorded], text: () => renderRecorded(recorded, session) };
}

function writeJunit(path: string, results: TestResult[]): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, junitReport(results));
  } catch (error) {
    throw new CountersignError('usage', `${path} cannot be written (${codeOf(error)}).`, {
      hint: 'Give --junit the path of a file that you can write.',
    });
  }
}
