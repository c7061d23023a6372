import { parseRemote } from '../../checkout/remote.ts';
import type { Computed } from '../../expression/expression.ts';
import { evaluateAll, render, TEMPLATE_OPENING } from '../../expression/template.ts';
import { mapValues } from '../../json/json.ts';
import { spelledJson } from '../../json/spelling.ts';
import { compileServers } from '../../settings/mcp-servers.ts';
import { compileNetwork } from '../../settings/network.ts';
import { fenced, fill } from '../../text/fill.ts';
import { parseDuration } from '../../time/duration.ts';
import { byVariable } from '../../yaml/fields.ts';
import type { StepSpec } from '../schema/step-schema.ts';
import type { AgentStep, CheckoutStep, Expectation, ScriptStep, StepBase, TaskOptions } from '../workflow.ts';
import { compileFailurePolicy } from './compile-failure-policy.ts';
import givenValues from './given-values.md?raw';
import type { Reader } from './reader.ts';

type TaskSpec = Omit<StepSpec<'run'>, 'run' | 'stdin'>;

const DEFAULT_TIMEOUT_MS = 3_600_000;

export function compileScript(reader: Reader, base: StepBase, spec: StepSpec<'run'>): ScriptStep {
  if (spec.run.includes(TEMPLATE_OPENING)) {
    reader.file.report({
      at: [...base.at, 'run'],
      rule: 'template-in-run',
      problem: 'A command cannot hold ${{ }}: the shell would run the value as code.',
      fix: passAsData(spec.run),
    });
  }
  return {
    ...base,
    ...compileOptions(reader, base, spec),
    kind: 'run',
    command: spec.run,
    stdin: reader.optionalValue(spec.stdin, [...base.at, 'stdin'], { list: base.list }),
  };
}

function passAsData(command: string): string {
  const template = /\$\{\{.{0,200}?\}\}/s.exec(command)?.[0].replace(/\s+/g, ' ') ?? '${{ inputs.name }}';
  const [, root, name] = /^\$\{\{ ?(secrets|env)\.(\w+)/.exec(template) ?? [];
  if (root === 'secrets') return `Add secrets: [${name}] to the step, and write "$${name}" in the command.`;
  if (root === 'env') return `Set ${name} under the step's "env", and write "$${name}" in the command.`;
  return `Add env: { VALUE: "${template}" } to the step, and write "$VALUE" in the command.`;
}

export function compileCheckout(reader: Reader, base: StepBase, spec: StepSpec<'checkout'>): CheckoutStep {
  const { at, list } = base;
  return {
    ...base,
    ...compileOptions(reader, base, { ...spec, may_be_empty: true }),
    kind: 'checkout',
    remote: reader.value(spec.checkout, [...at, 'checkout'], { list }),
    ref: reader.optionalValue(spec.ref, [...at, 'ref'], { list }),
    source: [parseRemote(spec.checkout).location, spec.ref ?? []].flat().join(' '),
  };
}

export function compileTurn(reader: Reader, base: StepBase, spec: StepSpec<'prompt' | 'prompt_file'>): AgentStep {
  const { at } = base;
  const from = { list: base.list };
  const { source, template } =
    'prompt' in spec
      ? { source: spec.prompt, template: reader.value(spec.prompt, [...at, 'prompt'], from) }
      : reader.templateFile(spec.prompt_file, [...at, 'prompt_file'], from);
  const paths = (key: 'writes' | 'instructions'): Computed[] =>
    [spec[key] ?? []].flat().map((path, index) => reader.value(path, [...at, key, index], from));
  saveInstructions(reader, base, [spec.instructions ?? []].flat());
  return {
    ...base,
    ...compileOptions(reader, base, spec),
    kind: 'agent',
    agent: spec.agent ?? 'default',
    promptSource: source,
    prompt: promptWith(template, reader.values(spec.with, [...at, 'with'], from)),
    writes: paths('writes'),
    instructions: paths('instructions'),
    mcpServers: compileServers(reader.file, at, spec.mcp_servers),
    budget: spec.budget,
  };
}

/**
 * Reads the instruction files whose paths are literal, so that they are saved in the run's snapshot along with its
 * prompts.
 */
function saveInstructions(reader: Reader, { at }: StepBase, paths: string[]): void {
  for (const [index, path] of paths.entries()) {
    const found = path.includes(TEMPLATE_OPENING) ? undefined : reader.readFile(path);
    if (!found || !('error' in found)) continue;
    const fix =
      "Give a path from the workflow's folder. For a file that an earlier step makes, give it through ${{ }}.";
    reader.file.report({ at: [...at, 'instructions', index], rule: 'missing-file', problem: found.error, fix });
  }
}

/** A prompt followed by its step's `with`, which lets several steps share one prompt file. */
function promptWith(prompt: Computed, values: Record<string, Computed>): Computed {
  if (Object.keys(values).length === 0) return prompt;
  return {
    references: [prompt, ...Object.values(values)].flatMap(({ references }) => references),
    evaluate(context) {
      const json = fenced(spelledJson(evaluateAll(values, context), '  '));
      return `${render(prompt, context).trimEnd()}\n\n${fill(givenValues, { json })}`;
    },
  };
}

function compileOptions(reader: Reader, base: StepBase, spec: TaskSpec): TaskOptions {
  const { at, list } = base;
  const timeoutMs = parseDuration(spec.timeout ?? '') ?? DEFAULT_TIMEOUT_MS;
  if (timeoutMs === 0) {
    const fix = 'Give the step time to run, such as 30s.';
    reader.file.report({ at: [...at, 'timeout'], rule: 'wrong-value', problem: '"timeout" cannot be zero.', fix });
  }
  return {
    workdir: reader.optionalValue(spec.workdir, [...at, 'workdir'], { list }),
    env: reader.values(spec.env, [...at, 'env'], { list }),
    secrets: byVariable(spec.secrets),
    sets: byVariable(spec.sets),
    timeoutMs,
    ...compileFailurePolicy(spec),
    expect: compileExpectation(reader, base, spec.expect),
    metrics: mapValues(spec.metrics ?? {}, ({ value, goal, target }, name) => ({
      value: reader.expression(value, [...at, 'metrics', name, 'value'], { list, self: true }),
      goal,
      target,
    })),
    reads: (spec.reads ?? []).map((path, index) => reader.value(path, [...at, 'reads', index], { list })),
    code: spec.code ?? [],
    onDrift: spec.on_drift ?? 'report',
    mayBeEmpty: spec.may_be_empty ?? false,
    sandbox: spec.sandbox ?? true,
    network: compileNetwork(reader.file, at, spec),
    once: spec.once ?? false,
  };
}

function compileExpectation(reader: Reader, base: StepBase, spec: TaskSpec['expect'] = {}): Expectation {
  const at = [...base.at, 'expect'];
  const named = Array.isArray(spec.files)
    ? spec.files.map((name) => [name, null] as const)
    : Object.entries(spec.files ?? {});
  for (const [name] of named.filter(([path]) => path.startsWith('/') || path.split('/').includes('..'))) {
    reader.file.report({
      at: [...at, 'files', name],
      onKey: true,
      rule: 'wrong-value',
      problem: `"${name}" is outside the step's output folder.`,
      fix: 'Write the file under $STEP_OUTPUT_DIR, and give its path from there.',
    });
  }
  return {
    files: Object.fromEntries(named.map(([name, file]) => [name.replace(/^\.\//, ''), file ?? {}])),
    json: spec.json,
    checks: [spec.checks ?? []]
      .flat()
      .map((check, index) => reader.expression(check, [...at, 'checks', index], { list: base.list, self: true })),
  };
}
