import { basename, dirname } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import { isInside, isRegularFile, readRange } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { git } from '../../host/git/command.ts';
import type { Project } from '../../host/project/project.ts';
import type { Script } from './facts.ts';
import type { RunFacts } from './run-facts.ts';

/** How many changed scripts are looked for, and in how many of each one's latest commits. */
const SCRIPTS = 10;
const COMMITS = 20;

/** Fills in both versions of each script that differs between two runs, if the project's files or git still have both. */
export async function findScriptSources(project: Project, before: RunFacts, after: RunFacts): Promise<void> {
  const [old, fresh] = [scriptsOf(before), scriptsOf(after)];
  const changed = [...fresh].filter(([path, [script]]) => old.has(path) && old.get(path)?.[0]?.hash !== script?.hash);
  for (const [path, later] of changed.slice(0, SCRIPTS)) {
    if (project.isHidden(path) || !isInside(followed(project.root), followed(path))) continue;
    const scripts = [...(old.get(path) ?? []), ...later];
    const sources = await versionsOf(path, new Set(scripts.map(({ hash }) => hash)));
    if (scripts.every(({ hash }) => sources.has(hash)))
      for (const script of scripts) script.source = sources.get(script.hash) as string;
  }
}

function scriptsOf({ visits }: RunFacts): Map<string, Script[]> {
  const byPath = new Map<string, Script[]>();
  for (const { content } of new Set(visits.flatMap(({ facts }) => facts)))
    if ('script' in content && content.script)
      byPath.set(content.script.path, [...(byPath.get(content.script.path) ?? []), content.script]);
  return byPath;
}

/** The text of those versions of a file that have one of the wanted hashes, by hash. */
async function versionsOf(path: string, wanted: Set<string>): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const consider = (bytes: Buffer): void => {
    const hash = sha256(bytes);
    if (wanted.has(hash) && bytes.length <= LIMITS.diffFileBytes && !bytes.includes(0))
      found.set(hash, bytes.toString());
  };
  if (isRegularFile(path)) consider(readRange(path, 0, LIMITS.diffFileBytes));
  const [folder, name] = [dirname(path), `./${basename(path)}`];
  try {
    const commits = await git(folder, ['rev-list', `--max-count=${COMMITS}`, 'HEAD', '--', name]);
    for (const commit of commits.split('\n').filter(Boolean)) {
      if (found.size === wanted.size) break;
      consider(Buffer.from(await git(folder, ['cat-file', 'blob', `${commit}:${name}`]), 'latin1'));
    }
  } catch (error) {
    // A project need not be in git. Its scripts are then compared by their hashes.
    if (!(error instanceof StepError)) throw error;
  }
  return found;
}
