import { dirname, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { isError, type Problem, sortProblems } from '../../../core/yaml/problem.ts';
import { fileVersion } from '../../files/files.ts';
import type { Project } from '../project.ts';
import { Secrets } from '../secrets.ts';
import { type LoadedSettings, loadSettings } from '../settings.ts';
import { DefinitionLoader } from './definitions.ts';

/** An error may be about a file that is not there to be watched, so a broken workflow is read again this often. */
const RECHECK_MS = 10_000;

interface OwnListing {
  name: string;
  description: string | null;
  contract: string | null;
  /** What keeps it from running: the errors in its own files and in its children's. */
  errors: Problem[];
}

/** What lists and workers need to know of a workflow. A feature adds its own fields here, with `declare module`. */
export interface Listing extends OwnListing {}

interface Entry {
  listing: Listing;
  /** Each file that it was built from, as it was then. */
  stamps: Map<string, string>;
  readAt: number;
}

const caches = new WeakMap<Project, WorkflowCache>();

export function workflowCache(project: Project): WorkflowCache {
  const cache = caches.get(project) ?? new WorkflowCache(project);
  caches.set(project, cache);
  return cache;
}

/** A project's workflows as they are now. Each is parsed again only when a file of its has changed. */
class WorkflowCache {
  readonly #project: Project;
  readonly #entries = new Map<string, Entry>();
  #settings: (LoadedSettings & { stamp: string }) | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** By name. A listing is the very same object for as long as nothing has changed. */
  async *all(): AsyncGenerator<Listing> {
    const settings = this.#currentSettings();
    for (const name of this.#project.folderNames()) {
      const listing = this.#known(name) ?? (await this.#read(name, settings));
      if (listing) yield listing;
    }
  }

  async list(): Promise<Listing[]> {
    const listings: Listing[] = [];
    for await (const listing of this.all()) listings.push(listing);
    return listings;
  }

  /** Undefined if there is no such workflow. */
  async get(name: string): Promise<Listing | undefined> {
    const settings = this.#currentSettings();
    return this.#known(name) ?? this.#read(name, settings);
  }

  /** The errors in the settings and `.env`, which stop every workflow. */
  sharedErrors(): Problem[] {
    return [...this.#currentSettings().problems, ...new Secrets(this.#project, {}).problems].filter(isError);
  }

  /** The errors in features' own folders, which stop only the workflows that use them. */
  async folderErrors(): Promise<Problem[]> {
    const { settings } = this.#currentSettings();
    const { folders } = this.#project.extensions;
    return (await Promise.all(folders.map((folder) => folder.errors(this.#project, settings)))).flat();
  }

  #currentSettings(): LoadedSettings {
    const stamp = fileVersion(this.#project.settingsFile);
    if (this.#settings?.stamp !== stamp) {
      this.#settings = { stamp, ...loadSettings(this.#project) };
      this.#entries.clear();
    }
    return this.#settings;
  }

  #known(name: string): Listing | undefined {
    const entry = this.#entries.get(name);
    if (!entry || (entry.listing.errors.length > 0 && performance.now() - entry.readAt > RECHECK_MS)) return undefined;
    for (const [path, stamp] of entry.stamps) if (fileVersion(path) !== stamp) return undefined;
    return entry.listing;
  }

  async #read(name: string, { settings }: LoadedSettings): Promise<Listing | undefined> {
    const project = this.#project;
    this.#entries.delete(name);
    const path = project.workflowFile(name);
    if (!path) return undefined;
    // Parsing a whole fleet takes long enough to make a timer late.
    await yieldTurn();
    // Before it is read, so that an edit in between is seen next time.
    const own = fileVersion(path);
    const loader = new DefinitionLoader(project, settings);
    const workflow = (await loader.load({ name, path }))?.workflow;
    const errors = sortProblems(loader.problems.filter(isError));
    const files = [...loader.definitions.values()].flatMap(({ file, texts }) => [
      project.expand(file),
      ...Object.keys(texts).map((text) => resolve(dirname(project.expand(file)), text)),
    ]);
    const others = [...files, ...errors.map(({ file }) => project.expand(file))].filter((file) => file !== path);
    const { description = null, contract = null } = workflow ?? {};
    const added = project.extensions.all.map((it) => it.listing?.(loader.compiled.get(name), errors.length > 0));
    const listing: Listing = Object.assign({ name, description, contract, errors } satisfies OwnListing, ...added);
    const stamps = new Map([[path, own], ...others.map((file): [string, string] => [file, fileVersion(file)])]);
    this.#entries.set(name, { listing, stamps, readAt: performance.now() });
    return listing;
  }
}
