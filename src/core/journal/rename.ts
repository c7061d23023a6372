import escapeRegExp from 'escape-string-regexp';
import { isObject, mapValues } from '../json/json.ts';
import type { Event, Recorded } from './events.ts';

/** A change to the name of a workflow's folder. */
export interface Rename {
  from: string;
  to: string;
}

export type RenameEvent =
  /**
   * Written to the streams of both the old and the new name, and supersedes all earlier events there. In the new
   * stream, it is followed by copies of the events that still apply.
   */
  | ({ type: 'workflow.renamed' } & Rename)
  /**
   * Written to each run whose definitions include the workflow. A run of the renamed workflow itself also gets a new
   * `position`.
   */
  | ({ type: 'run.renamed'; position?: number | undefined } & Rename);

/** The fields that contain data from users and steps. A rename must not touch a key called `workflow` inside them. */
export const VALUE_KEYS = new Set(['inputs', 'vars', 'set', 'items', 'outputs']);

/** The folders that are named after a workflow, from the project's root. */
export function foldersOf(workflow: string): string[] {
  return [`workflows/${workflow}`, `.countersign/state/${workflow}`, `.countersign/staging/${workflow}`];
}

/** Rewrites one of the engine's records as if the workflow had always had its new name. */
export function renamedIn<T>(record: T, { from, to }: Rename): T {
  const folder = new RegExp(`(?<![\\w./-])(${foldersOf(from).map(escapeRegExp).join('|')})(?![\\w.-])`, 'g');
  const change = (value: unknown, key?: string): unknown => {
    if (key === 'data') return value;
    if (key === 'workflow' && value === from) return to;
    if (typeof value === 'string') return value.replace(folder, (path) => path.slice(0, -from.length) + to);
    // An attempt's `inputs` is the engine's list of the files that it read, so that list is renamed too.
    if (VALUE_KEYS.has(key ?? '') && !(key === 'inputs' && Array.isArray(value))) return value;
    if (Array.isArray(value)) return value.map((item) => change(item));
    return isObject(value) ? mapValues(value, change) : value;
  };
  return change(record) as T;
}

/** Returns a run's events with the current names of its workflows. The stored events do not change. */
export function withCurrentNames(events: Recorded[]): Recorded[] {
  return events.reduce((renamed, rename, index) => {
    if (rename.type !== 'run.renamed') return renamed;
    return renamed.map((event, place) => (place < index ? renamedInRun(event, rename) : event));
  }, events);
}

function renamedInRun(stored: Recorded, { from, to, position }: Extract<Event, { type: 'run.renamed' }>): Recorded {
  const event = renamedIn(stored, { from, to });
  const owner = event.type === 'run.preflighted' ? event.plan : event;
  if ('definition' in owner && owner.definition)
    owner.definition.renames = [...(owner.definition.renames ?? []), { from, to }];
  return event.type === 'run.created' ? { ...event, position: position ?? event.position } : event;
}

/** The number of events at the start of a workflow's stream that a rename has superseded. */
export function countSuperseded(events: Event[]): number {
  return events.findLastIndex(({ type }) => type === 'workflow.renamed') + 1;
}

/** The events that a rename copies into the new name's stream. Those of the old name are written first. */
export interface Histories {
  ofOldName: Recorded[];
  ofNewName: Recorded[];
}

/**
 * Selects the events that still apply from both streams. If both have the same idempotency key, the old name's run
 * keeps it.
 */
export function historiesToCopy(old: Recorded[], own: Recorded[], rename: Rename): Histories {
  const [ofOldName = [], later = []] = [old, own].map((events) =>
    events
      .slice(countSuperseded(events))
      .filter(({ type }) => !/^(promotion\.|request\.|workflow\.rename)/.test(type))
      .map((event) => renamedIn(event, rename)),
  );
  const keys = new Set(ofOldName.flatMap((event) => (event.type === 'trigger.keyed' ? event.key : [])));
  return { ofOldName, ofNewName: later.filter((event) => event.type !== 'trigger.keyed' || !keys.has(event.key)) };
}
