import { type Notes, Untranslatable } from '../model/notes.ts';
import type { Step } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { LIBRARY, type SourceFolder } from './folder.ts';

/** The context in which a definition is read, which decides what its names refer to. */
export interface Scope {
  folder: SourceFolder;
  notes: Notes;
  /** Where names are looked up, in order: the home of the file, then the workflow that borrows it. */
  owners: string[];
  activity?: string;
  /** The activity's exits, by id. */
  exits?: Map<string, { to: string; isImmediate: boolean }>;
  /** The routine that is being inlined. */
  routine?: {
    /** Its file, after those of the routines around it. */
    files: string[];
    /** The names that it declares. */
    names: string[];
    /** What was passed for each input that is a technique. */
    techniques: Map<string, string>;
  };
  /** Counts for the whole workflow. */
  read: { steps: number; routines: number };
}

export type ReadSteps = (list: Entry, scope: Scope) => Step[];

/** The workflow or library folders in which to look for a name, each with the rest of the name as a path. */
export function placesFor(name: string, from: Entry, { folder, owners }: Scope): { home: string; path: string }[] {
  const parts = name.split(/::|\//);
  if (parts.includes('..') || parts[0] === '') {
    throw new Untranslatable('outside-source', from.at, `"${name}" leads out of its folder. Use a name, not a path.`);
  }
  // A name may start with a home's own name, or with the folders that lead to it.
  const named = parts.slice(0, -1).flatMap((part, index) => {
    const home = folder.homes.get(part);
    const isNamed = home && `/${home}`.endsWith(`/${parts.slice(0, index + 1).join('/')}`);
    return isNamed ? [{ home, path: parts.slice(index + 1).join('/') }] : [];
  });
  const homes = [...owners, LIBRARY].flatMap((owner) => folder.homes.get(owner) ?? []);
  return [...named, ...homes.map((home) => ({ home, path: parts.join('/') }))];
}

export function missing(what: string, from: Entry): Untranslatable {
  const fix = 'Correct the name, or put the workflow that holds it in the source folder.';
  return new Untranslatable('missing-reference', from.at, `There is no ${what}. ${fix}`);
}

/** What a `ref` names, among the `fragments` of a workflow. */
export function findFragment(kind: 'rules' | 'checkpoints', ref: Entry, scope: Scope): Entry {
  for (const { home, path } of placesFor(ref.text(), ref, scope)) {
    const file = scope.folder.definitionIn(home);
    const fragment = file && scope.folder.yaml(file, ref.at).get('fragments').get(kind).get(path).given;
    if (fragment) return fragment;
  }
  throw missing(`fragment "${ref.text()}"`, ref);
}
