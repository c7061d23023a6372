import { count, list } from '../../../core/text/words.ts';
import type { RecordedTest, TestReport, TestResult } from '../../../features/testing/index.ts';
import type { Style } from '../../cli/render/style.ts';
import { indent, lines, oneLine, paragraphs, safe } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

export function renderResult(result: TestResult, style: Style): string {
  const { workflow, name, passed, problems, warnings, live, duration_ms } = result;
  const outputs = live.flatMap(({ step, text, files }) => [
    style.bold(`${oneLine(step)} (live)`),
    text.trim() && indent(safe(text.trimEnd())),
    ...Object.entries(files).flatMap(([file, content]) => [
      style.bold(`${oneLine(step)} wrote ${oneLine(file)}`),
      content && indent(safe(content.trimEnd())),
    ]),
  ]);
  const details = lines(
    ...outputs,
    ...problems.map((problem) => safe(problem).replaceAll('\n', '\n  ')),
    ...warnings.map((warning) => `${style.mark('warning')} ${oneLine(warning)}`),
  );
  const title = `${style.mark(passed ? 'ok' : 'failed')} ${oneLine(workflow)}/${oneLine(name)}`;
  return lines(`${title}  ${style.dim(`${duration_ms} ms`)}`, details && indent(details, '    '));
}

export function renderSummary({ tests, unreached, untested, ignored }: TestReport, session: Session): string {
  const { style } = session;
  const notTests =
    ignored.length > 0 && `Not read as tests, since they have none of a test's keys: ${oneLine(list(ignored))}`;
  if (tests.length === 0)
    return lines(
      notTests,
      `There are no tests${untested.length === 1 ? ` of ${oneLine(untested.join())}` : ''}.`,
      `Add a YAML file to a workflow's tests/ folder, or make one from a run: ${session.command('test', '--record', 'RUN')}`,
    );
  const failed = tests.filter(({ passed }) => !passed).length;
  const gaps = unreached.map(({ workflow, steps, options }) =>
    lines(
      `No test of ${oneLine(workflow)} reaches`,
      steps.length > 0 && `  ${steps.length > 1 ? 'the steps' : 'the step'} ${oneLine(steps.join(', '))}`,
      options.length > 0 && `  ${options.length > 1 ? 'the options' : 'the option'} ${oneLine(options.join(', '))}`,
    ),
  );
  const verdict =
    failed > 0
      ? `${style.mark('failed')} ${failed} of ${count(tests.length, 'test')} failed`
      : `${style.mark('ok')} ${count(tests.length, 'test')} passed`;
  return `\n${paragraphs(lines(...gaps, untested.length > 0 && `No tests: ${oneLine(list(untested))}`, notTests), verdict)}`;
}

export function renderRecorded({ workflow, name, file, fixtures, stand_ins }: RecordedTest, session: Session): string {
  const { style } = session;
  const reasons = Object.entries(stand_ins).map(([step, reason]) => `  ${oneLine(step)} ${reason}`);
  return paragraphs(
    `${style.mark('ok')} wrote ${oneLine(file)}${fixtures.length > 0 ? ` and ${count(fixtures.length, 'fixture')}` : ''}. It passes.`,
    reasons.length > 0 && lines('These steps have stand-ins, so the test does not check their code:', ...reasons),
    lines(
      "Secrets are masked, but the rest is the run's real data. Read it before you commit it.",
      `${style.dim('Run it:')} ${session.command('test', workflow, name)}`,
    ),
  );
}
