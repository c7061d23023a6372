import { CountersignError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { tryParseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { decodeText } from '../../../core/text/decode.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { inputsAsDeclared, readTypedInputs, resolveInputs } from '../../../core/workflow/inputs.ts';
import type { NewRun } from '../../../runtime/runs/create-run.ts';
import { readContent } from '../files/fixtures.ts';
import { problemAt, type TestCase } from '../model/test-case.ts';
import type { TestHost } from '../scratch/scratch.ts';

/** How a test's run starts or, if it has none, the test's problems. */
export type Start = { run: Pick<NewRun, 'inputs' | 'trigger' | 'untrusted' | 'slot'> } | { problems: string[] };

/** Works out a run's inputs from the test's own, and from its event as the workflow's triggers read it. */
export async function startOf({ features }: TestHost, compiled: Compiled, test: TestCase): Promise<Start> {
  const { workflow } = compiled;
  const { spec } = test;
  const event = eventOf(test);
  const trial = event && (await features.find(({ tryEvent }) => tryEvent)?.tryEvent?.(compiled, event, spec.trigger));
  const problem = (at: string[], message: string): Start => ({ problems: [problemAt(test, at, message)] });
  const wantsNoRun = spec.expect?.status === 'passed_over';
  if (event && trial?.outcome !== 'started') {
    if (wantsNoRun && trial?.outcome === 'passed_over') return { problems: [] };
    const outcome = trial?.outcome === 'passed_over' ? 'passed over' : 'refused';
    return problem(
      ['event'],
      `The event was ${outcome}, and started no run. ${trial?.reason ?? 'Nothing reads events.'}`,
    );
  }
  if (wantsNoRun) return problem(['expect', 'status'], 'Expected the event to be passed over, but it starts a run.');

  const started = trial?.outcome === 'started' ? trial : undefined;
  try {
    const inputs = resolveInputs(workflow, {
      ...started?.inputs,
      ...readTypedInputs(workflow, started?.typed ?? {}),
      ...inputsAsDeclared(spec.inputs ?? {}, workflow.inputs),
    });
    const trigger = started?.trigger ?? spec.trigger ?? 'manual';
    return {
      run: { inputs, trigger, untrusted: started?.untrusted, slot: spec.slot ? Date.parse(spec.slot) : undefined },
    };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    // The examples in that message are written for a command line.
    return problem([event ? 'event' : 'inputs'], error.message.replace(/(such as [\w-]+)='?(.*?)'?\.$/gm, '$1: $2.'));
  }
}

function eventOf({ spec, folder }: TestCase): JsonObject | undefined {
  if (!spec.body_file) return spec.event;
  const text = decodeText(readContent(folder, spec.body_file));
  return { ...spec.event, body: tryParseSpelledJson(text) ?? text };
}
