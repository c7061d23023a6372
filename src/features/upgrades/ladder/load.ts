import { join, resolve } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { isObject } from '../../../core/json/json.ts';
import type { Settings } from '../../../core/settings/settings.ts';
import { isNeverCopied } from '../../../core/staging/copy-scope.ts';
import { referenceRules } from '../../../core/workflow/rules/references.ts';
import { schemaRules } from '../../../core/workflow/rules/schemas.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import { YamlFile } from '../../../core/yaml/yaml-file.ts';
import { walk } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { readForAgent, readSource, readYaml } from '../../../host/project/source.ts';
import type { Definition } from '../../../host/project/workflows/definitions.ts';
import { isInProject } from '../../../host/project/workflows/definitions.ts';
import { type FileHashes, hashFiles } from '../../../host/project/workflows/step-files.ts';
import { Ladder } from '../model/ladder.ts';
import { compileRung, type Rung } from '../model/rung.ts';
import { isRungFile, ladderDir, ladderVersion, namesIn } from './folder.ts';

/** What editors and file managers leave beside a file that someone has only opened or looked at. */
const EDITOR_FILES = /(?:^|\/)(?:\.#[^/]*|#[^/]*#|\.[^/]*\.sw[a-p]|[^/]*~|\.DS_Store|Thumbs\.db)$/;

export interface LoadedLadder {
  ladder: Ladder;
  problems: Problem[];
}

/** Reads and checks `upgrades/`. */
export async function loadLadder(project: Project, settings: Settings): Promise<LoadedLadder> {
  const names = namesIn(project);
  const files: YamlFile[] = [];
  const rungs = new Map<Rung, YamlFile>();
  for (const name of names.filter(isRungFile)) {
    const { file, text, isReadable } = readYaml(project, join(ladderDir(project), name));
    files.push(file);
    const named = names.filter((other) => !isRungFile(other) && text.includes(other));
    const hash = sha256(JSON.stringify([text, await hashNamed(project, named)]));
    const built =
      isReadable && compileRung(file, hash, (path) => readForAgent(project, resolve(ladderDir(project), path)));
    if (!built) continue;
    rungs.set(built.rung, file);
    for (const complaint of [...referenceRules(built.compiled), ...(await schemaRules(built.compiled))])
      file.report(complaint);
    for (const step of built.compiled.workflow.all.values()) {
      if (step.kind !== 'agent' || settings.agents.has(step.agent)) continue;
      // This is only a warning. An error would stop every workflow on the ladder, even those that are past this rung.
      const problem = `There is no agent "${step.agent}", so this rung will fail.`;
      const fix = 'Add it to countersign.yaml.';
      file.report({ at: [...step.at, 'agent'], severity: 'warning', rule: 'unknown-agent', problem, fix });
    }
  }
  const ladder = new Ladder([...rungs.keys()]);
  for (const [rung, complaint] of ladder.faults()) rungs.get(rung)?.report(complaint);
  return { ladder, problems: files.flatMap(({ problems }) => problems) };
}

/** The problems in the ladder's files, and a warning for each workflow that no rungs lead to the current contract. */
export async function ladderProblems(
  project: Project,
  settings: Settings,
  definitions: Iterable<Definition>,
): Promise<Problem[]> {
  const { ladder, problems } = await loadLadder(project, settings);
  if (problems.some(isError)) return problems;
  problems.push(...unreadRungs(project, ladder));
  if (ladder.current === null) return problems;
  for (const definition of definitions) {
    const { contract } = definition.workflow;
    if (contract === undefined || ladder.path(contract) || !isInProject(project, definition)) continue;
    const { problem, fix } = ladder.noPath(contract);
    const message = `${problem} "${definition.workflow.name}" will be blocked.\n${fix}`;
    const position = new YamlFile(definition.file, definition.yaml).positionOf(['contract']);
    problems.push({ ...position, severity: 'warning', rule: 'no-path', message });
  }
  return problems;
}

/**
 * Warns of a rung file that is ignored because of its name, such as `2.yaml.txt`, unless it is a copy of a loaded rung.
 */
function unreadRungs(project: Project, ladder: Ladder): Problem[] {
  const paths = namesIn(project).length > 0 ? [...walk(ladderDir(project), isNeverCopied)].map(({ path }) => path) : [];
  return paths.flatMap((path): Problem[] => {
    if (!/\.(ya?ml|json)\b/i.test(path) || EDITOR_FILES.test(path)) return [];
    const source = readSource(project, join(ladderDir(project), path));
    if (!('text' in source) || !source.text.includes('verify')) return [];
    const file = new YamlFile(source.name, source.text);
    const to = isObject(file.data) && 'from' in file.data && 'verify' in file.data && file.typed(['to']);
    if (!to || ladder.leadingTo(to)) return [];
    const message = `This looks like the rung to ${to}, and is not read.\nPut it directly in upgrades/, with a name that ends in .yaml.`;
    return [{ ...file.positionOf([]), severity: 'warning', rule: 'unread-rung', message }];
  });
}

async function hashNamed(project: Project, names: string[]): Promise<FileHashes> {
  const hashes = Object.entries(await hashFiles(ladderDir(project), names));
  return Object.fromEntries(hashes.filter(([path]) => !EDITOR_FILES.test(path)));
}

const checked = new WeakMap<Project, string>();

/** The ladder's errors. A ladder with none is not read again until one of its files changes. */
export async function ladderErrors(project: Project, settings: Settings): Promise<Problem[]> {
  const seenVersion = ladderVersion(project);
  if (seenVersion === null || checked.get(project) === seenVersion) return [];
  const errors = (await loadLadder(project, settings)).problems.filter(isError);
  if (errors.length === 0) checked.set(project, seenVersion);
  return errors;
}
