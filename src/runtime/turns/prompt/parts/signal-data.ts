import type { Reference } from '../../../../core/expression/expression.ts';
import { isOfOutput } from '../../../../core/next/reads.ts';
import { fill } from '../../../../core/text/fill.ts';
import { list } from '../../../../core/text/words.ts';
import { fieldsBehind } from '../../../../core/workflow/data-flow.ts';
import { groupsAround } from '../../../../core/workflow/navigate.ts';
import type { Step } from '../../../../core/workflow/workflow.ts';
import type { PromptPart } from '../../kind.ts';
import section from '../templates/signal-data.md?raw';

/** Tells the agent if its prompt reads the data of a signal, whether directly, by a variable or as a loop's item. */
export const signalData: PromptPart = ({ run: { state }, visit: { step } }) => {
  const readsItem = step.prompt.references.some(([root]) => root === 'item');
  const loops = readsItem ? [...groupsAround(step)].filter(({ loop }) => loop?.type === 'for_each') : [];
  const sources = (reader: Step, references: Reference[]): Step[] =>
    fieldsBehind(state.workflow, reader.list, references).flatMap((read) => (isOfOutput(read) ? read.step : []));
  const waits = [...sources(step, step.prompt.references), ...loops.flatMap((loop) => sources(loop, loop.references))]
    .filter((source) => source.kind === 'wait' && source.form === 'signal')
    .map(({ id }) => `step "${id}"`);
  return waits.length > 0 ? fill(section, { steps: list([...new Set(waits)]) }) : undefined;
};
