import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { StepError } from '../../../../core/errors.ts';
import { TEMPLATE_OPENING } from '../../../../core/expression/template.ts';
import { isObject, mapValues } from '../../../../core/json/json.ts';
import { LIMITS } from '../../../../core/limits.ts';
import type { Change } from '../../../../core/staging/promotion.ts';
import { list } from '../../../../core/text/words.ts';
import type { Place, YamlFile } from '../../../../core/yaml/yaml-file.ts';
import { readYaml } from '../../../../host/project/source.ts';
import { codeFiles } from '../../../../host/project/workflows/step-files.ts';
import type { Copy } from '../../../../host/staging/copy.ts';
import { changesBetween } from '../../../../host/staging/tree.ts';
import type { Target } from '../target.ts';

/** The step's code with an agent's changes. */
export interface Candidate {
  command: string;
  changes: Change[];
  /** The frozen copy that holds the new files. */
  dir: string;
}

/**
 * Extracts the proposed change from an agent's copy. Throws if the agent changed anything but the step's own code,
 * because the checks, the other steps and the data are what the change is judged by. New files that the command does
 * not name are dropped.
 */
export async function candidateIn(target: Target, original: Copy, work: Copy): Promise<Candidate> {
  const { manifest, step, code } = target;
  const all = changesBetween(original.tree, work.tree);
  const command = all.some(({ path }) => path === manifest) ? commandIn(target, original, work) : step.command;
  const named = Object.keys(await codeFiles({ ...step, command }, work.dir));
  const changes = all.filter(({ path, before }) => before || named.some((file) => `${file}/`.startsWith(`${path}/`)));

  const foreign = changes.filter(({ path, before }) => before && path !== manifest && !code.includes(path));
  if (foreign.length > 0) {
    const paths = list(foreign.map(({ path }) => path));
    throw new StepError(
      `It changed ${paths}, which is not the code of "${step.address}". A repair may change only that.`,
    );
  }
  const linked = changes.find(({ after }) => after?.kind === 'link');
  if (linked) throw new StepError(`It made ${linked.path} a link. A repair is made of regular files.`);
  if (changes.length === 0) throw new StepError("It changed none of the step's code.");
  return { command, changes, dir: work.dir };
}

/** The step's command in the changed YAML, in which nothing else may differ. */
function commandIn({ runtime, manifest, step }: Target, original: Copy, work: Copy): string {
  const [before, after] = [original, work].map(({ dir, tree }) =>
    tree.get(manifest)?.kind === 'file'
      ? withoutCommand(readYaml(runtime.project, join(dir, manifest)).file, step.at)
      : undefined,
  );
  if (!isDeepStrictEqual(before?.rest, after?.rest))
    throw new StepError(
      `It changed more of ${manifest} than the "run" of "${step.address}". A repair cannot touch its checks.`,
    );
  const command = after?.command;
  if (
    typeof command === 'string' &&
    command &&
    command.length <= LIMITS.commandBytes &&
    !command.includes(TEMPLATE_OPENING)
  )
    return command;
  throw new StepError(`The new "run" of "${step.address}" is not a valid command.`);
}

function withoutCommand(file: YamlFile, at: Place): { command: unknown; rest: unknown } {
  const rest = copyAsTyped(file, file.data, []);
  const step = at.reduce((inner, key) => (inner as Record<string | number, unknown> | undefined)?.[key], rest);
  if (!isObject(step)) return { command: undefined, rest };
  const { run: command } = step;
  delete step.run;
  return { command, rest };
}

/** A copy in which aliases share nothing, and `1.10` differs from the `1.1` that a YAML library would write back. */
function copyAsTyped(file: YamlFile, value: unknown, at: Place): unknown {
  if (Array.isArray(value)) return value.map((item, index) => copyAsTyped(file, item, [...at, index]));
  if (isObject(value)) return mapValues(value, (inner, key) => copyAsTyped(file, inner, [...at, key]));
  return typeof value === 'number' ? [value, file.typed(at)] : value;
}
