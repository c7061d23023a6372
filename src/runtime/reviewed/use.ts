import { basename, dirname, resolve } from 'node:path';
import type { Computed } from '../../core/expression/expression.ts';
import { isObject, type Json } from '../../core/json/json.ts';
import { type Read, traceReads } from '../../core/next/reads.ts';
import { scopesAround, type Visit } from '../../core/next/state.ts';
import type { Place } from '../../core/runs/content-events.ts';
import { wordsOf } from '../../core/shell/command-words.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { Step } from '../../core/workflow/workflow.ts';
import { isInside, isRegularFile, readRange, statOf } from '../../host/files/files.ts';
import { namedFiles } from '../../host/project/workflows/step-files.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** How much of a value or of a script is searched for paths. */
const SEARCHED_BYTES = 64 * 1024;
/** Matches a command that only prints a message. A path in such a message is not a use of the file. */
const PRINTED = /\b(echo|printf)\s[^|;&\n`(]*(?=[;&\n]|$)/g;
const VARIABLE = /"(\$\{?\w+\}?)"(?=\/)|\$\{?(\w+)\}?/g;

/** The steps and paths that a step refers to, as far as its definition and its scripts show. */
export interface Use {
  reads: Read[];
  /** The step's working directory. */
  cwd: string | undefined;
  /** Each word of its command, its scripts and its values, taken as a path. */
  paths: string[];
  /** Those of the paths that are in its values or in `reads`. */
  given?: string[];
  /** For a script: its variables whose values are known, and its command followed by the scripts that it names. */
  variables?: Record<string, string>;
  sources?: Source[];
}

/** Shell source or other code, and the folder of its file if it has one. */
export interface Source {
  text: string;
  folder?: string;
}

export function useOf(run: ActiveRun, visit: Visit): Use {
  const { state, runtime, folder } = run;
  const { step, scope } = visit;
  const reads: Read[] = [];
  const evaluate = (expressions: (Computed | undefined)[], from = scope): Json[] => {
    const traced = traceReads(
      state,
      runtime.evidence,
      from,
      expressions.filter((given) => given !== undefined),
    );
    reads.push(...traced.reads);
    return traced.values;
  };
  if (step.references.some(([root]) => root === 'item')) {
    for (const { group } of scopesAround(scope))
      if (group?.step.loop?.type === 'for_each') evaluate([group.step.loop.items], group.scope);
  }
  const texts = evaluate(valuesOf(step)).flatMap(textsIn);
  if (!isTask(visit)) return { reads, cwd: undefined, paths: pathsIn(texts, folder, {}) };

  const [workdir] = evaluate([visit.step.workdir]);
  const cwd = typeof workdir === 'string' ? resolve(folder, workdir) : visit.kind === 'run' ? folder : undefined;
  const variables: Record<string, string> = {
    HOME: runtime.environment.HOME ?? '',
    WORKFLOW_DIR: folder,
    RUN_WORKSPACE: runtime.evidence.workspace(run.id),
    STATE_DIR: runtime.project.stateDir(state.workflow.name),
  };
  for (const [name, value] of Object.entries(visit.step.env)) {
    const [text] = evaluate([value]);
    if (typeof text === 'string') variables[name] = text;
    texts.push(...textsIn(text ?? null));
  }
  const scripts = [
    ...namedFiles(visit.step, folder, cwd ?? folder).code,
    ...visit.step.code.map((path) => resolve(folder, path)),
  ];
  const code = scripts
    .filter(isRegularFile)
    .map((path) => ({ text: readRange(path, 0, SEARCHED_BYTES).toString(), folder: dirname(path) }));
  const sources = [...(visit.kind === 'run' ? [{ text: visit.step.command }] : []), ...code];
  const commands = sources.map(({ text }) => text.replace(PRINTED, ''));
  const declared = evaluate(visit.step.reads)
    .flatMap(textsIn)
    .map((text) => text.replace(/^~(?=\/|$)/, '$$HOME'));
  const given = [...pathsIn(texts, cwd ?? folder, variables), ...pathsIn(declared, folder, variables)];
  return { reads, cwd, variables, sources, given, paths: [...given, ...pathsIn(commands, cwd ?? folder, variables)] };
}

/** Calls `useOf` on first use. Most steps have nothing to do with a gate, and never need it. */
export function lazyUse(run: ActiveRun, visit: Visit): () => Use {
  let use: Use | undefined;
  return () => (use ??= useOf(run, visit));
}

function valuesOf(step: Step): (Computed | undefined)[] {
  switch (step.kind) {
    case 'run':
      return [step.stdin];
    case 'agent':
      return [step.prompt, ...step.writes, ...step.instructions];
    case 'checkout':
      return [step.remote, step.ref];
    case 'workflow':
      return Object.values(step.inputs);
    case 'checkpoint':
    case 'group':
    case 'set':
    case 'wait':
    case 'goto':
    case 'stop':
      return [];
  }
}

function textsIn(value: Json): string[] {
  if (typeof value === 'string') return value ? [value.slice(0, SEARCHED_BYTES)] : [];
  return Array.isArray(value) ? value.flatMap(textsIn) : isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

function pathsIn(texts: string[], from: string, variables: Record<string, string>): string[] {
  const unquote = (match: string, quoted?: string): string => quoted ?? match;
  const expand = (match: string, _: string, name = ''): string => variables[name] ?? match;
  return texts.flatMap((text) => {
    const { read, entered } = wordsOf(text.replace(VARIABLE, unquote));
    const folders = [from, ...entered.map((word) => resolve(from, word.replace(VARIABLE, expand)))];
    // A sentence may end right after a path.
    const words = [text, ...read].map((word) => word.replace(VARIABLE, expand).replace(/(?<=\w)[.,:]$/, ''));
    return folders.flatMap((folder) => words.map((word) => resolve(folder, word)));
  });
}

/** Whether a step names a path, something inside it, or a folder or a glob that includes it. */
export function refersToPath(run: ActiveRun, { cwd, paths }: Use, target: string): boolean {
  if (cwd && isInside(target, cwd)) return true;
  const isThere = statOf(target) !== undefined;
  return [...(cwd ? [cwd] : []), ...paths].some((path) => {
    if (isInside(target, path)) return true;
    if (!isThere) return false;
    if (path.includes('*')) return matchesPattern(path, target);
    // Nearly every step works in the workflow's folder, so that alone does not mean that it reads a file there.
    return isInside(path, target) && !isInside(path, run.folder);
  });
}

/** A program may build a path from parts, so any mention of a file's base name counts as a reference to it. */
export function refersToPlace(run: ActiveRun, use: Use, { type, path }: Place): boolean {
  const isNamed = type === 'file' && use.paths.some((named) => basename(named) === basename(path));
  return isNamed || refersToPath(run, use, run.runtime.project.expand(path));
}

function matchesPattern(pattern: string, target: string): boolean {
  const [start = '', ...rest] = basename(pattern).split('*');
  const [name = ''] = target.slice(dirname(pattern).length + 1).split('/');
  return isInside(dirname(pattern), target) && name.startsWith(start) && name.endsWith(rest.at(-1) ?? '');
}
