import { TEMPLATE_OPENING } from '../../../core/expression/template.ts';
import { isObject } from '../../../core/json/json.ts';
import { type CopyScope, inScope, isNeverCopied, normalisePath } from '../../../core/staging/copy-scope.ts';
import { type Compiled, compileSpec } from '../../../core/workflow/compile/compile.ts';
import type { ReadFile } from '../../../core/workflow/compile/reader.ts';
import { STEP_KEYS, type StepKey } from '../../../core/workflow/schema/step-schema.ts';
import { parseFile } from '../../../core/yaml/shape.ts';
import type { Place, YamlFile } from '../../../core/yaml/yaml-file.ts';
import { type Check, RUNG_SCHEMA } from './rung-schema.ts';

/** One migration of the ladder. */
export interface Rung extends Pick<CopyScope, 'only' | 'include'> {
  /** Its YAML file, relative to the project. */
  file: string;
  from: string;
  to: string;
  description: string | undefined;
  verify: Check[];
  required: boolean;
  draft: boolean;
  /** Its steps in the form that an attempt's run saves: the YAML of a workflow, and the text of its prompt files. */
  steps: { yaml: string; texts: Record<string, string> };
  /**
   * A hash of its file and of the files in `upgrades/` that it names. An answer about the rung expires when this
   * changes.
   */
  hash: string;
}

const ALLOWED_KINDS: StepKey[] = ['run', 'prompt', 'prompt_file'];

/** Step keys that would ask a person mid-way, reach outside the copy, or bring the workflow's context back in. */
const UNSUPPORTED_KEYS = ['once', 'on_drift', 'writes', 'instructions'];

/** A run must have at least one step, so a rung that has only checks gets this placeholder. */
const NO_STEPS = '[{ "id": "no-steps", "set": {} }]';

/** Builds a rung from its file, and reports there what is wrong with it. */
export function compileRung(
  file: YamlFile,
  hash: string,
  readFile: ReadFile,
): { rung: Rung; compiled: Compiled } | undefined {
  const spec = parseFile(file, RUNG_SCHEMA);
  if (!spec) return undefined;
  const { from, to, description, verify, steps = [], only = [], include = [], required = false, draft = false } = spec;

  const texts: Record<string, string> = {};
  const compiled = compileSpec('upgrade', file, { steps }, (path) => {
    const source = readFile(path);
    if ('text' in source) texts[path] = source.text;
    return source;
  });
  for (const [index, step] of steps.entries()) validateStep(file, step, ['steps', index]);
  const isInScope = inScope({ only, include, context: [] });
  for (const [index, check] of verify.entries()) validateCheck(file, check, ['verify', index], isInScope, only);

  const yaml = `steps: ${steps.length > 0 ? asTyped(file, steps, ['steps']) : NO_STEPS}\n`;
  const rung = { file: file.name, from, to, description, verify, only, include, required, draft, hash };
  return { rung: { ...rung, steps: { yaml, texts } }, compiled };
}

function validateStep(file: YamlFile, step: unknown, at: Place): void {
  if (!isObject(step)) return;
  const kind = STEP_KEYS.find((key) => key in step && !ALLOWED_KINDS.includes(key));
  if (kind) {
    const fix = 'Use "run", "prompt" or "prompt_file". Whatever needs a person becomes a decision by itself.';
    file.report({ at: [...at, kind], onKey: true, rule: 'step-kind', problem: `A rung has no "${kind}" steps.`, fix });
  }
  for (const key of UNSUPPORTED_KEYS.filter((unfit) => unfit in step)) {
    const problem = `"${key}" is not a key of a rung's steps.`;
    const fix = 'Remove it. They work on a copy, which "include" and "only" describe.';
    file.report({ at: [...at, key], onKey: true, rule: 'unknown-key', problem, fix });
  }
}

function validateCheck(
  file: YamlFile,
  check: Check,
  at: Place,
  isInScope: (path: string) => boolean,
  only: string[],
): void {
  if ('run' in check) {
    if (!check.run.includes(TEMPLATE_OPENING)) return;
    const fix = 'A check gets UPGRADE_FROM, UPGRADE_TO, UPGRADE_DIR and ORIGINAL_DIR from its environment.';
    file.report({ at: [...at, 'run'], rule: 'template-in-run', problem: 'A command cannot hold ${{ }}.', fix });
    return;
  }
  const [key, given] = 'absent' in check ? ['absent', check.absent] : ['present', check.present];
  const path = normalisePath(given);
  const warn = (rule: string, problem: string, fix: string): void =>
    file.report({ at: [...at, key], severity: 'warning', rule, problem, fix });
  const isPattern = /[*?[{]/.test(path);
  const outside = `The copy never holds ${path}, so this check says nothing of the real one.`;

  if (path.startsWith('workflows/')) {
    const problem = `This looks for a folder named workflows inside each workflow's own.`;
    warn('suspect-path', problem, "Give the path from the workflow's folder, and not from the project.");
  } else if (/, |\n/.test(path.replace(/\{.*\}/s, ''))) {
    warn('suspect-path', 'This is read as one path.', 'Give each path a check of its own, or write {a,b}.');
  } else if (path.split('/').some(isNeverCopied)) {
    warn('check-outside-copy', outside, 'No rung can change that folder. Remove the check.');
  } else if (
    !isPattern &&
    !isInScope(path) &&
    !only.some((included) => normalisePath(included).startsWith(`${path}/`))
  ) {
    warn('check-outside-copy', outside, 'Name it under "include".');
  }
}

/** Serialises a value as YAML, spelling each number as the file did, so that `1.10` does not become `1.1`. */
function asTyped(file: YamlFile, value: unknown, at: Place): string {
  if (Array.isArray(value)) return `[${value.map((item, index) => asTyped(file, item, [...at, index])).join(', ')}]`;
  if (!isObject(value)) return (typeof value !== 'string' && file.typed(at)) || JSON.stringify(value);
  const pairs = Object.entries(value).map(
    ([key, inner]) => `${JSON.stringify(key)}: ${asTyped(file, inner, [...at, key])}`,
  );
  return `{ ${pairs.join(', ')} }`;
}
