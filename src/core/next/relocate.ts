import escapeRegExp from 'escape-string-regexp';
import type { Recorded } from '../journal/events.ts';
import { foldersOf, VALUE_KEYS } from '../journal/rename.ts';
import { isObject, type Json, mapValues } from '../json/json.ts';
import type { EvidenceReader } from './context.ts';

/** Where the project is now. */
export interface Location {
  root: string;
  /** Whether the project has a file or folder of this name at its top. */
  has(name: string): boolean;
}

export type Relocate = <T extends Json | undefined>(value: T) => T;

/** Matches a path into a run's evidence. For a run that did not record the project's root, such a path reveals it. */
const IN_EVIDENCE = /^(\/.*?)\/\.countersign\/runs\/r-[0-9a-z]{12}(\/|$)/;
const NOT_AFTER_A_NAME = '(?<![\\w.~-])';
const END_OF_NAME = '(?![\\w-]|\\.\\w)';

/**
 * Returns a function that updates the absolute paths in a run's values, if the project has moved or a workflow has been
 * renamed since the run began. Undefined if neither has happened.
 */
export function relocation(events: Recorded[], location: Location): Relocate | undefined {
  const { root } = location;
  const former = formerRoots(events).filter((path) => path !== root && path !== '/');
  const renames = events.filter((event) => event.type === 'run.renamed');
  if (former.length + renames.length === 0) return undefined;

  // The current root is matched too, so that a path is not moved twice when the project has moved into its own
  // subfolder.
  const roots = [...new Set([root, ...former])].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const underRoot = new RegExp(`${NOT_AFTER_A_NAME}(?:${roots.join('|')})${END_OF_NAME}(?=(?:/([\\w.-]+))?)`, 'g');
  const folders = renames.flatMap(({ from, to }) =>
    foldersOf(from).map((folder, index) => ({
      pattern: new RegExp(escapeRegExp(`${root}/${folder}`) + END_OF_NAME, 'g'),
      moved: `${root}/${foldersOf(to)[index]}`,
    })),
  );
  const inText = (text: string): string =>
    folders.reduce(
      (changed, { pattern, moved }) => changed.replace(pattern, () => moved),
      // If the name after the old root is not in the project now, that file did not move, or the text was never a path.
      text.replace(underRoot, (old, top?: string) => (top === undefined || location.has(top) ? root : old)),
    );
  const done = new WeakMap<object, unknown>();
  return <T extends Json | undefined>(value: T): T => {
    if (typeof value !== 'object' || value === null) return mapText(value, inText) as T;
    if (!done.has(value)) done.set(value, mapText(value, inText));
    return done.get(value) as T;
  };
}

/** An event with its variables, items, inputs and outputs relocated. */
export function relocatedEvent(event: Recorded, relocate: Relocate): Recorded {
  const relocated = (fields: object): object =>
    mapValues(fields as Record<string, Json>, (value, key) =>
      key === 'plan' ? relocated(value as object) : VALUE_KEYS.has(key) ? relocate(value) : value,
    );
  return relocated(event) as Recorded;
}

/** A reader that updates the paths in what steps printed and wrote. The files of evidence do not change. */
export function relocatedEvidence(evidence: EvidenceReader, relocate: Relocate): EvidenceReader {
  return {
    text: (attempt) => relocate(evidence.text(attempt)),
    json: (attempt, long) => relocate(evidence.json(attempt, long)),
    file: (attempt, name, long) => relocate(evidence.file(attempt, name, long)),
    outputDir: (attempt) => evidence.outputDir(attempt),
    path: (path) => evidence.path(path),
    workspace: (run) => evidence.workspace(run),
  };
}

function formerRoots(events: Recorded[]): string[] {
  const roots = events
    .filter((event) => event.type === 'run.created' || event.type === 'run.claimed')
    .flatMap(({ root }) => root ?? []);
  const [created] = events;
  if (created?.type === 'run.created' && created.root !== undefined) return roots;
  const note = (text: string): string => {
    roots.push(...(IN_EVIDENCE.exec(text)?.slice(1, 2) ?? []));
    return text;
  };
  for (const event of events) relocatedEvent(event, (value) => mapText(value, note) as typeof value);
  return roots;
}

function mapText(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key), mapText(inner, change)]));
}
