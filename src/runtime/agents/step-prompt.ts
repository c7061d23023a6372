import type { AgentStep } from '../../core/definition/workflow.ts';
import type { Context } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import { fenced, fill } from '../../core/fill.ts';
import { describeActor } from '../../core/journal/actor.ts';
import { STDOUT } from '../../core/journal/evidence.ts';
import type { AttemptRecord } from '../../core/journal/run-history.ts';
import { is, outputOf, type Visit } from '../../core/next/state.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { readRange, statOf } from '../../host/files.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import expectations from './prompts/expectations.md?raw';
import failedAttempt from './prompts/failed-attempt.md?raw';
import output from './prompts/output.md?raw';
import revision from './prompts/revision.md?raw';

const EARLIER_OUTPUT_BYTES = 16_000;

/** All that a step's turn is told. What is not listed here does not reach it. */
export function stepPrompt(run: ActiveRun, visit: Visit<AgentStep>, context: Context, outputDir: string): string {
  const parts = [
    render(visit.step.prompt, context),
    fill(output, { folder: outputDir }),
    expectationsPart(visit.step),
    revisionPart(run, visit),
    failurePart(run.runtime.evidence, visit),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function expectationsPart({ expect: { files, json, checks } }: AgentStep): string | undefined {
  const lines = [
    ...Object.entries(files).map(
      ([name, { schema }]) =>
        `${name} is in your output folder${schema ? `, and fits this JSON Schema: ${JSON.stringify(schema)}` : ''}`,
    ),
    ...(json === undefined ? [] : [`your reply is JSON that fits this JSON Schema: ${JSON.stringify(json)}`]),
    ...checks.map(({ source }) => `this CEL condition is true, where \`self\` is this step: ${source}`),
  ];
  return lines.length > 0 ? fill(expectations, { checks: lines.map((line) => `- ${line}`).join('\n') }) : undefined;
}

function failurePart(evidence: Evidence, { own }: Visit<AgentStep>): string | undefined {
  const failed = own.attempts.findLast(({ result }) => result?.status === 'failed');
  return (
    failed && fill(failedAttempt, { error: fenced(failed.result?.error ?? ''), folder: evidence.outputDir(failed) })
  );
}

/** For a step that a `goto` or a loop has led back to: what was said at gates since, and what it made before. */
function revisionPart({ state, runtime: { evidence } }: ActiveRun, visit: Visit<AgentStep>): string | undefined {
  let earlier: AttemptRecord | undefined;
  for (let before = visit.previous; is(before, 'agent') && !earlier; before = before.previous)
    earlier = outputOf(before);
  if (!earlier) return undefined;

  const since = earlier.startedAt;
  const answers = [...state.gates.values()].flatMap(({ step, scope, own }) => {
    const answer = own.answer?.answer;
    const isSameItem = scope.items.every((item, depth) => item === (visit.scope.items[depth] ?? item));
    if (!answer || answer.at < since || !isSameItem) return [];
    return [
      `At "${step.id}", ${describeActor(answer.by)} answered "${answer.option}"${answer.note ? `, with this note:\n\n${fenced(answer.note)}` : '.'}`,
    ];
  });
  return fill(revision, {
    answers: answers.join('\n\n') || 'The workflow has come back to it.',
    folder: evidence.outputDir(earlier),
    output: excerpts(evidence, earlier),
  });
}

function excerpts(evidence: Evidence, { dir, result }: AttemptRecord): string {
  const files = Object.entries(result?.files ?? {}).map(
    ([name, file]) => [name, evidence.shownPath(dir, name, file)] as const,
  );
  let room = EARLIER_OUTPUT_BYTES;
  return [...files, ['The reply', evidence.path(dir, STDOUT)] as const]
    .flatMap(([name, path]) => {
      const size = statOf(path)?.size ?? 0;
      const bytes = size > 0 && room > 0 ? readRange(path, 0, room) : undefined;
      if (!bytes || bytes.includes(0)) return [];
      room -= bytes.length;
      return [`${name}${bytes.length < size ? ' (its start)' : ''}:\n\n${fenced(bytes.toString())}`];
    })
    .join('\n\n');
}
