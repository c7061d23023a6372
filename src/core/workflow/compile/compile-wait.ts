import { parseDuration } from '../../time/duration.ts';
import type { StepSpec } from '../schema/step-schema.ts';
import type { StepBase, WaitStep } from '../workflow.ts';
import type { Reader } from './reader.ts';

export function compileWait(reader: Reader, base: StepBase, spec: StepSpec<'wait'>): WaitStep {
  const [form, source] = formOf(spec);
  const at = form === 'duration' ? [...base.at, 'wait'] : [...base.at, 'wait', form];
  return {
    ...base,
    kind: 'wait',
    form,
    value: reader.value(source, at, { list: base.list }),
    timeoutMs: parseDuration(spec.timeout ?? ''),
    continueOnError: spec.on_error === 'continue',
  };
}

function formOf({ wait }: StepSpec<'wait'>): [form: WaitStep['form'], source: string] {
  if (typeof wait === 'string') return ['duration', wait];
  return 'until' in wait ? ['until', wait.until] : ['signal', wait.signal];
}
