import type { DraftView } from '../../../app/decisions/present.ts';
import type { DecisionView, FieldView } from '../../../app/views/decision-view.ts';
import { describeActor } from '../../../core/access/actor.ts';
import { describeValue } from '../../../core/decisions/form/choices.ts';
import { textOf } from '../../../core/json/spelling.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import { quoteBlock } from './quote.ts';
import type { Style } from './style.ts';
import { lines, oneLine } from './text.ts';

/** A decision's inputs, with their choices in full, since an answer on the command line must name them. */
export function renderFields(fields: FieldView[], style: Style): string {
  return lines(
    ...fields.flatMap(({ name, type, description, required, default: fallback, choices }) => {
      const kind = choices
        ? type === 'array'
          ? 'any of these'
          : 'one of these'
        : type === 'boolean'
          ? 'yes or no'
          : type;
      const about = [description, kind, required ? 'required' : `default: ${describeValue(fallback)}`]
        .filter(Boolean)
        .join('; ');
      return [
        `${style.cyan(`-i ${name}=`)}  ${style.dim(oneLine(about))}`,
        ...(choices ?? []).map((choice) => `    ${oneLine(textOf(choice))}`),
      ];
    }),
  );
}

export function renderDraft({ name, corrected, corrected_by }: DraftView, isOpen: boolean, style: Style): string {
  if (corrected === null)
    return isOpen ? style.dim(`To approve your own version of ${oneLine(name)}, add --corrected FILE.`) : '';
  const title = `${oneLine(name)}, as ${oneLine(corrected_by ?? '')} corrected it. An approval is of this version.`;
  return lines(style.bold(title), quoteBlock(corrected, style, { isDiff: false }));
}

/** The answers that did not decide a question, and the values and the correction that were approved. */
export function renderAnswers({ answers, status, inputs }: DecisionView, now: number): string {
  const earlier = status === 'decided' ? answers.slice(0, -1) : answers;
  const corrected = answers.find(({ correction }) => correction);
  return lines(
    ...earlier.map(({ option, by, at, note }) =>
      oneLine(`"${option}" by ${describeActor(by)}, ${relativeTime(at, now)}${note ? `: ${note}` : ''}`),
    ),
    ...Object.entries(inputs ?? answers[0]?.inputs ?? {}).map(
      ([name, value]) => `${name}: ${oneLine(describeValue(value))}`,
    ),
    corrected && `corrected by ${oneLine(corrected.by.name)}, from ${corrected.correction?.original_hash.slice(0, 12)}`,
  );
}
