import { dirname, resolve } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isError, type Problem, sortProblems } from '../../../core/yaml/problem.ts';
import { fileVersion } from '../../files/files.ts';
import type { Project } from '../project.ts';
import { Secrets } from '../secrets.ts';
import { type LoadedSettings, loadSettings } from '../settings.ts';
import { DefinitionLoader } from './definitions.ts';

/**
 * A workflow with errors is read again this often, since an error may be about a missing file whose version is not
 * tracked.
 */
const RECHECK_MS = 10_000;

interface OwnListing {
  name: string;
  description: string | null;
  contract: string | null;
  /** The errors in its own files and its children's, any of which stops it from running. */
  errors: Problem[];
}

/** What lists and workers need to know of a workflow. A feature adds its own fields here, with `declare module`. */
export interface Listing extends OwnListing {}

export interface CacheEntry {
  listing: Listing;
  /** The version of each file that the listing was built from, by path. */
  versions: Map<string, string>;
  readAt: number;
}

const caches = new WeakMap<Project, WorkflowCache>();

export function workflowCache(project: Project): WorkflowCache {
  const cache = caches.get(project) ?? new WorkflowCache(project);
  caches.set(project, cache);
  return cache;
}

/** A project's current workflows. Each is parsed again only when one of its files has changed. */
class WorkflowCache {
  readonly #project: Project;
  readonly #entries = new Map<string, CacheEntry>();
  #settings: (LoadedSettings & { version: string }) | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /**
   * Yields the listings in order of name. An unchanged workflow yields the same object, so callers can compare by
   * identity.
   */
  async *all(): AsyncGenerator<Listing> {
    const settings = this.#currentSettings();
    for (const name of this.#project.folderNames()) {
      const listing = this.#cached(name) ?? (await this.#read(name, settings));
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
    return this.#cached(name) ?? this.#read(name, settings);
  }

  entries(): CacheEntry[] {
    return [...this.#entries.values()];
  }

  /** Takes in entries that another process made with the same settings. */
  adopt(entries: CacheEntry[]): void {
    this.#currentSettings();
    for (const entry of entries) this.#entries.set(entry.listing.name, entry);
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
    const version = fileVersion(this.#project.settingsFile);
    if (this.#settings?.version !== version) {
      this.#settings = { version, ...loadSettings(this.#project) };
      this.#entries.clear();
    }
    return this.#settings;
  }

  #cached(name: string): Listing | undefined {
    const entry = this.#entries.get(name);
    if (!entry || (entry.listing.errors.length > 0 && performance.now() - entry.readAt > RECHECK_MS)) return undefined;
    for (const [path, version] of entry.versions) if (fileVersion(path) !== version) return undefined;
    return entry.listing;
  }

  async #read(name: string, { settings }: LoadedSettings): Promise<Listing | undefined> {
    const project = this.#project;
    this.#entries.delete(name);
    const path = project.workflowFile(name);
    if (!path) return undefined;
    // Yield to the event loop, because parsing a whole fleet takes long enough to delay timers.
    await yieldToEventLoop();
    // Take the file's version before reading it, so that an edit made in between is noticed next time.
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
    const versions = new Map([[path, own], ...others.map((file): [string, string] => [file, fileVersion(file)])]);
    this.#entries.set(name, { listing, versions, readAt: performance.now() });
    return listing;
  }
}
