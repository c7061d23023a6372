import { StepError } from '../../core/errors.ts';
import { evaluateCondition } from '../../core/expression/expression.ts';
import { isObject, type Json, tryParseJson, typeName } from '../../core/json/json.ts';
import { unspelled } from '../../core/json/spelling.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { orElse } from '../../core/next/command.ts';
import type { Visit } from '../../core/next/state.ts';
import { variablesIn } from '../../core/next/task-variables.ts';
import type { CheckResult } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import { list } from '../../core/text/words.ts';
import { isJsonRead } from '../../core/workflow/json-readers.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';

type Verdict = Pick<AttemptResult, 'checks' | 'metrics'>;

/**
 * Checks a sealed attempt against the step's `expect`, and computes its metrics. Every check runs, so that a retry is
 * told about all the failures.
 */
export async function checkExpectations(
  run: Pick<ActiveRun, 'runtime' | 'context' | 'state'>,
  visit: Visit<TaskStep>,
  result: AttemptResult,
  masker: Masker,
): Promise<Verdict> {
  const { evidence } = run.runtime;
  const { step, scope, own } = visit;
  const { files, json, checks } = step.expect;
  const attempt = { ...own.attempts.at(-1), result } as AttemptRecord;
  const self = { ...visit, own: { ...own, attempts: [...own.attempts.slice(0, -1), attempt] } };
  const hasSchema = json !== undefined || Object.values(files).some(({ schema }) => schema !== undefined);
  const { compileSchema } = hasSchema ? await import('../../core/json/json-schema.ts') : { compileSchema: undefined };

  const verdict: Verdict = { checks: [], metrics: result.metrics };
  const check = (name: string, findFault: () => string | undefined): void => {
    const detail = orElse(findFault, (cause) => cause);
    verdict.checks.push({ check: name, passed: !detail, ...(detail && { detail }) });
  };
  const schemaFault = (what: string, schema: Json, value: Json): string | undefined => {
    const faults = compileSchema?.(schema)(value) ?? [];
    return faults.length > 0 ? `${what} does not fit its schema: ${faults.join('; ')}` : undefined;
  };

  for (const [name, { schema }] of Object.entries(files)) {
    check(`file ${name}`, () => {
      if (!Object.hasOwn(result.files, name)) return describeMissingFile(step, name, Object.keys(result.files));
      return schema === undefined
        ? undefined
        : schemaFault(name, schema, asSchemaSees(evidence.file(attempt, name, 'rounded'), schema));
    });
  }
  if (json !== undefined) {
    check('json', () => {
      const value = evidence.json(attempt, 'rounded');
      const what = step.kind === 'agent' ? 'The reply' : 'The output';
      return value === undefined ? `${what} is not JSON` : schemaFault(what, json, value);
    });
  } else if (step.kind === 'agent' && isJsonRead(run.state.workflow, step)) {
    // An ambiguous reply that is found now can be fixed by a retry. Found later, it would fail the step that reads it.
    const unclear = orElse(
      () => void evidence.json(attempt),
      (cause) => cause,
    );
    if (unclear) check('json', () => unclear);
  }
  const unsettable = orElse(
    () => void variablesIn(evidence, step, attempt),
    (cause) => cause,
  );
  if (unsettable) check('sets', () => unsettable);
  for (const [name, { value }] of Object.entries(step.metrics)) {
    const fault = orElse(
      () => {
        const measured = unspelled(value.evaluate(run.context({ scope, self })));
        if (typeof measured !== 'number') throw new StepError(`It must be a number, but is ${typeName(measured)}`);
        // A metric is stored and charted as a number, so it cannot be masked.
        if (masker.name(`${measured}`) !== `${measured}`) throw new StepError('It has a secret in it');
        verdict.metrics[name] = measured;
        return undefined;
      },
      (cause) => cause,
    );
    if (fault) check(`metric ${name}`, () => `The metric "${name}" has no value. ${fault}`);
  }
  for (const condition of checks) {
    check(condition.source, () =>
      evaluateCondition(condition, run.context({ scope, self })) ? undefined : `The check ${condition.source} is false`,
    );
  }
  return verdict;
}

function describeMissingFile(step: TaskStep, name: string, written: string[]): string {
  const problem = `${name} is not in the output folder (which has ${list(written) || 'no files'})`;
  // An agent's prompt names the folder, but a script starts in its workflow's folder.
  return step.kind === 'agent' ? problem : `${problem}. Write it to "$STEP_OUTPUT_DIR/${name}"`;
}

export function describeFailedChecks(checks: CheckResult[]): string | undefined {
  const details = checks.flatMap(({ detail }) => (detail ? [detail.replace(/\.?$/, '.')] : []));
  return details.length > 0 ? details.join(' ') : undefined;
}

/**
 * A file without a JSON extension is read as text. It is parsed as JSON only if its schema expects something other than
 * a string.
 */
function asSchemaSees(value: Json, schema: Json): Json {
  const wantsText = !isObject(schema) || schema.type === undefined || schema.type === 'string';
  return typeof value === 'string' && !wantsText ? (tryParseJson(value, 'rounded') ?? value) : value;
}
