import { count } from '../../../core/text/words.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import type { Style } from './style.ts';
import { indent, paragraphs, safe } from './text.ts';

const MAX_SHOWN = 100;

export function renderProblems(problems: Problem[], style: Style): string {
  const shown = problems.slice(0, MAX_SHOWN).map((problem) => {
    const { file, line, column, severity, rule, message } = problem;
    const paint = isError(problem) ? style.red : style.yellow;
    return `${style.bold(`${safe(file)}:${line}:${column}`)}  ${paint(severity)}  ${style.dim(rule)}\n${indent(safe(message))}`;
  });
  const rest = problems.length - MAX_SHOWN;
  return paragraphs(...shown, rest > 0 && `…and ${count(rest, 'more problem')}. "validate --json" lists them all.`);
}
