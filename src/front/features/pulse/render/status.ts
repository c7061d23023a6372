import { count } from '../../../../core/text/words.ts';
import type { StatusOutput } from '../../../feature.ts';

const COLOURS = { yes: 'green', no: 'red', doubtful: 'yellow', unknown: 'dim' } as const;
const VERDICTS = [
  ['RUNS CORRECTLY', 'runs_correctly'],
  ['MEETS GOAL', 'meets_goal'],
] as const;

export const PULSE_STATUS: StatusOutput = {
  columns: (_, style) =>
    VERDICTS.map(([heading, verdict]) => ({
      heading,
      cell({ pulse }) {
        const { answer } = pulse[verdict];
        return style[COLOURS[answer]](answer);
      },
    })),
  notes({ pulse: { open_findings, high_findings, learning, reviews } }, style) {
    const paint = high_findings > 0 ? style.red : style.yellow;
    return [
      open_findings > 0 && paint(count(open_findings, 'finding')),
      learning !== null && style.dim(learning.summary),
      ...reviews.map(
        ({ module, overdue, error }) =>
          (overdue || error) && style.yellow(`${module} ${overdue ? 'is overdue' : 'failed'}`),
      ),
    ];
  },
};
