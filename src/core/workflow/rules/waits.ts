import { constantOf } from '../../expression/expression.ts';
import type { Json } from '../../json/json.ts';
import { orElse } from '../../next/command.ts';
import { lockName, signalName, waitEnd } from '../../waiting/wait-values.ts';
import type { Complaint, Place } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';

/** Checks the names of locks and the values of `wait` steps, if they are constants. */
export function* waitRules({ workflow }: Compiled): Generator<Complaint> {
  for (const step of workflow.all.values()) {
    yield* check(constantOf(step.lock), [...step.at, 'lock'], lockName);
    if (step.kind !== 'wait') continue;
    const { form, value, timeoutMs, at } = step;
    const read = (given: Json): unknown => (form === 'signal' ? signalName(given) : waitEnd(form, given, 0));
    yield* check(constantOf(value), [...at, 'wait'], read);
    if (timeoutMs === 0) {
      const fix = 'Give it time, such as 30s, or remove "timeout" to wait with no limit.';
      yield { at: [...at, 'timeout'], rule: 'wrong-value', problem: '"timeout" cannot be zero.', fix };
    }
  }
}

function check(value: Json | undefined, at: Place, read: (value: Json) => unknown): Complaint[] {
  return orElse<Complaint[]>(
    () => {
      if (value !== undefined) read(value);
      return [];
    },
    (cause) => {
      const [problem = '', fix = ''] = cause.split(/ (?=(?:Use|Write) [^"]*$)/);
      return [{ at, rule: 'wrong-value', problem, fix }];
    },
  );
}
