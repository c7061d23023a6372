import type { Notes } from '../model/notes.ts';
import {
  type Gate,
  type GateOption,
  gatesIn,
  type Loop,
  loopsAround,
  type SourceWorkflow,
} from '../model/source-workflow.ts';
import { asksForText, intentOf } from './wording.ts';

/** Gives an option with no effect the one that its place in the source implies. */
export function implyEffects({ activities }: SourceWorkflow, notes: Notes): void {
  for (const activity of activities) {
    for (const gate of gatesIn(activity)) {
      const loop = loopsAround(gate, activity).at(-1);
      for (const option of gate.options.filter(hasNoEffect)) {
        if (intentOf(option) !== 'revise') takeReply(gate, option);
        else if (loop) keepLooping(gate, option, loop, notes);
      }
    }
  }
}

function hasNoEffect({ set, skips, route, reply }: GateOption): boolean {
  return set.length + skips.length === 0 && !route && !reply;
}

/** A gate that is asked because a variable is unset, and takes typed text, is asking for that variable. */
function takeReply({ when, timer }: Gate, option: GateOption): void {
  if (when?.type !== 'simple' || when.operator !== 'notExists' || when.path.includes('.')) return;
  if (asksForText(option) && option.id !== timer?.option) option.reply = when.path;
}

/** In a loop that repeats until the gate's approval, the steps after the gate are the revision. */
function keepLooping(gate: Gate, option: GateOption, { id, repeat, steps }: Loop, notes: Notes): void {
  if (repeat.type === 'forEach' || repeat.condition.type !== 'simple' || steps.at(-1) === gate) return;
  const { path, operator, value } = repeat.condition;
  if (typeof value !== 'boolean' || (operator !== '==' && operator !== '!=')) return;
  const again = operator === '==' ? value : !value;
  if (!gate.options.some(({ set }) => set.some(([name, given]) => name === path && given === !again))) return;
  option.set.push([path, again]);
  option.isImplied = true;
  notes.add(
    'way-back',
    option.at,
    `"${option.id}" at "${gate.id}" has no effect in the source. It now keeps "${id}" going.`,
  );
}
