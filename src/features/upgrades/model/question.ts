import type { Choice, Question } from '../../../core/decisions/decision.ts';
import type { Option } from './block-rules.ts';
import type { Block, Obstacle, RungReport } from './events.ts';

type Wording = Record<Obstacle['kind'], string>;

/** The question that a person is asked about a block, with the effect of each answer. */
export function questionFor(
  workflow: string,
  obstacle: Obstacle & Pick<Block, 'earlierAnswer'>,
): Pick<Question, 'message' | 'options'> {
  const { kind, from, to, result, reason, isWaivable, earlierAnswer } = obstacle;
  const headline: Wording = {
    rung: describeStop({ workflow, from, to, result }),
    no_path: `"${workflow}" cannot be upgraded.`,
    doubt: `"${workflow}" claims a contract that the engine did not stamp, and the rung from ${from} to ${to} does not verify.`,
    removed: `"${workflow}" has left the ladder.`,
  };
  const retry: Wording = {
    rung: 'The next run tries the rung again, and gives its agent your note',
    no_path: 'The next run looks for a path again',
    doubt: `The next run applies the rung to ${to}, and verifies those above it`,
    removed: 'The next run looks for "contract:" again',
  };
  const accept: Partial<Wording> = {
    doubt: 'The contract is believed as it stands',
    removed: 'The workflow stays off the ladder',
  };
  const lasting = kind === 'rung' || kind === 'doubt' ? 'until the rung changes' : 'until this is mended';
  const choices: [Option, string, string | false | undefined][] = [
    ['retry', 'Try again', retry[kind]],
    ['accept', 'It is meant', accept[kind]],
    ['run_on_old', 'Run on the old contract', isWaivable && `It runs as it is, ${lasting}`],
    ['keep_blocked', 'Keep it blocked', `It does not run ${lasting}`],
  ];
  const meanwhile = earlierAnswer ? ` The earlier answer, "${earlierAnswer}", still applies.` : '';
  return {
    message: `${headline[kind]}${meanwhile}\n\n${reason}`,
    options: choices.flatMap(([id, label, effect]): Choice[] => (effect ? [{ id, label, effect }] : [])),
  };
}

export function describeStop({
  workflow,
  from,
  to,
  result,
}: Pick<RungReport, 'workflow' | 'from' | 'to' | 'result'>): string {
  const verb = result === 'declined' ? 'was declined' : result === 'deferred' ? 'has to wait' : 'failed';
  return `The upgrade of "${workflow}" from ${from} to ${to} ${verb}.`;
}
