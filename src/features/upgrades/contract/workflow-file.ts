import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, StepError } from '../../../core/errors.ts';
import { isObject } from '../../../core/json/json.ts';
import type { CopyScope } from '../../../core/staging/copy-scope.ts';
import type { Change } from '../../../core/staging/promotion.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import { isInside } from '../../../host/files/files.ts';
import { readYaml } from '../../../host/project/source.ts';
import { DefinitionLoader } from '../../../host/project/workflows/definitions.ts';
import { type Copy, writeInCopy } from '../../../host/staging/copy.ts';
import { contractIn, restamp } from '../model/contract-key.ts';
import type { Rung } from '../model/rung.ts';
import type { UpgradeContext } from '../runner/context.ts';

type Located = Pick<UpgradeContext, 'runtime' | 'folder' | 'manifest'>;

/**
 * The `contract:` in a workflow's file. An unreadable file throws a definition error, and does not block the workflow.
 */
export function declaredContract({ runtime, folder, manifest }: Located): string | null {
  const { file, text, isReadable } = readYaml(runtime.project, join(folder, manifest));
  const contract = isReadable ? contractIn(Buffer.from(text)) : undefined;
  if (contract !== undefined) return contract;
  throw new CountersignError('definition', `${file.name} cannot be read as a workflow, so its contract is not known.`, {
    hint: 'See what is wrong with "countersign validate".',
    problems: file.problems,
  });
}

/** Which of the workflow's files go into a rung's copy. */
export function scopeFor({ runtime, folder, manifest }: Located, { only, include }: Rung): CopyScope {
  const named = instructionsIn(readYaml(runtime.project, join(folder, manifest)).file.data);
  const context = named.map((path) => path.replace(/\$\{\{.*?\}\}/gs, '*')).filter((path) => /[^*/]/.test(path));
  return { only, include, context };
}

function instructionsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(instructionsIn);
  if (!isObject(value)) return [];
  const own = [value.instructions].flat().filter((path) => typeof path === 'string');
  return [...own, ...instructionsIn([value.steps, value.finally])];
}

/** Undoes any change that a rung made to `contract:`, so that writing the version cannot make a check pass. */
export function restoreContract(work: Copy, manifest: string, contract: string): void {
  const entry = work.tree.get(manifest);
  if (entry?.kind !== 'file') return;
  const bytes = readFileSync(join(work.dir, manifest));
  const restored = restamp(bytes, contract);
  if (restored && restored !== bytes) writeInCopy(work, manifest, restored, entry.mode);
}

/** Throws if changes would leave the workflow with an error that it does not have now. */
export async function refuseBreakage(context: UpgradeContext, changes: Change[], work: Copy): Promise<void> {
  const { runtime, workflow, manifest } = context;
  const change = changes.find(({ path }) => path === manifest);
  if (change && change.after?.kind !== 'file') throw new StepError(`It removed ${manifest}.`);
  const after = await errorsWith(context, changes, work);
  const before = after.length > 0 ? await errorsWith(context, [], work) : [];
  const fresh = after.find(({ message }) => !before.some((known) => known.message === message));
  if (!fresh) return;
  const problem = `${fresh.file}:${fresh.line}: ${fresh.message.split('\n')[0]}`;
  const said = problem.replaceAll(runtime.project.shorten(work.dir), `workflows/${workflow}`);
  throw new StepError(`The workflow would not be valid afterwards. ${said}`);
}

async function errorsWith(
  { runtime, workflow, folder, manifest }: UpgradeContext,
  changes: Change[],
  work: Copy,
): Promise<Problem[]> {
  const home = join(runtime.project.workflowsDir, workflow);
  const changed = new Set(changes.map(({ path }) => path));
  const loader = new DefinitionLoader(runtime.project, runtime.settings(), (path) => {
    const inner = path.slice(home.length + 1);
    return isInside(home, path) ? join(changed.has(inner) ? work.dir : folder, inner) : path;
  });
  await loader.load({ name: workflow, path: join(home, manifest) });
  return loader.problems.filter(isError);
}
