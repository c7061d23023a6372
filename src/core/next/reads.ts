import type { Computed } from '../expression/expression.ts';
import type { Json } from '../json/json.ts';
import { fieldsBehind, type StepField } from '../workflow/data-flow.ts';
import { ifKnown } from './command.ts';
import { contextAt, type EvidenceReader } from './context.ts';
import { latestVisit } from './lookup.ts';
import type { RunState, Scope, Visit } from './state.ts';

/** A field of a step that an expression read. `visit` is undefined if the step has not been reached. */
export interface Read extends StepField {
  visit: Visit | undefined;
  /** The value came through a variable, so it is as old as the step that set the variable. */
  isCopy: boolean;
}

/** The fields that contain a step's output, as opposed to its status. */
const OUTPUT_FIELDS = new Set([undefined, 'text', 'json', 'dir', 'files', 'folder']);

export function isOfOutput({ field }: StepField): boolean {
  return OUTPUT_FIELDS.has(field);
}

/** Evaluates expressions to find out which fields they read. An expression that has no value gives null. */
export function traceReads(
  state: RunState,
  evidence: EvidenceReader,
  scope: Scope,
  expressions: Computed[],
): { values: Json[]; reads: Read[] } {
  const reads: Read[] = [];
  const context = contextAt(state, evidence, {
    scope,
    onRead: (step, visit, field) => reads.push({ step, visit, field, isCopy: false }),
  });
  const values = expressions.map((expression) => ifKnown(() => expression.evaluate(context))[0] ?? null);
  const variables = expressions.flatMap(({ references }) => references.filter(([root]) => root === 'vars'));
  for (const source of fieldsBehind(state.workflow, scope.list, variables))
    reads.push({ ...source, visit: latestVisit(state, scope, source.step), isCopy: true });
  return { values, reads };
}
