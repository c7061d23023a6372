import escapeRegExp from 'escape-string-regexp';
import { isObject, mapValues } from '../json/json.ts';
import type { Event, Recorded } from './events.ts';

/** A workflow's folder has another name. */
export interface Rename {
  from: string;
  to: string;
}

export type RenameEvent =
  /** In both names' streams. Nothing before it counts there. In the new one, copies of what still counts follow it. */
  | ({ type: 'workflow.renamed' } & Rename)
  /** In the stream of each run whose definitions include the workflow. Its own runs get a new `position`. */
  | ({ type: 'run.renamed'; position?: number | undefined } & Rename);

/** What users and steps gave. A key in there that is called `workflow` is not ours. */
export const VALUE_KEYS = new Set(['inputs', 'vars', 'set', 'items', 'outputs']);

/** The folders that are named after a workflow, from the project's root. */
export function foldersOf(workflow: string): string[] {
  return [`workflows/${workflow}`, `.countersign/state/${workflow}`, `.countersign/staging/${workflow}`];
}

/** A record of ours as it would be if the workflow had always had its new name. */
export function renamedIn<T>(record: T, { from, to }: Rename): T {
  const folder = new RegExp(`(?<![\\w./-])(${foldersOf(from).map(escapeRegExp).join('|')})(?![\\w.-])`, 'g');
  const change = (value: unknown, key?: string): unknown => {
    if (key === 'workflow' && value === from) return to;
    if (typeof value === 'string') return value.replace(folder, (path) => path.slice(0, -from.length) + to);
    // An attempt's `inputs` is our own list of the files that it read.
    if (VALUE_KEYS.has(key ?? '') && !(key === 'inputs' && Array.isArray(value))) return value;
    if (Array.isArray(value)) return value.map((item) => change(item));
    return isObject(value) ? mapValues(value, change) : value;
  };
  return change(record) as T;
}

/** A run's events under the names that its workflows have now. What is stored never changes. */
export function withCurrentNames(events: Recorded[]): Recorded[] {
  return events.reduce((present, rename, index) => {
    if (rename.type !== 'run.renamed') return present;
    return present.map((event, place) => (place < index ? renamedInRun(event, rename) : event));
  }, events);
}

function renamedInRun(stored: Recorded, { from, to, position }: Extract<Event, { type: 'run.renamed' }>): Recorded {
  const event = renamedIn(stored, { from, to });
  const owner = event.type === 'run.preflighted' ? event.plan : event;
  if ('definition' in owner && owner.definition)
    owner.definition.renames = [...(owner.definition.renames ?? []), { from, to }];
  return event.type === 'run.created' ? { ...event, position: position ?? event.position } : event;
}

/** How many of a workflow's first events no longer count, because of a rename. */
export function countSuperseded(events: Event[]): number {
  return events.findLastIndex(({ type }) => type === 'workflow.renamed') + 1;
}

/** The events of both names that a rename carries into the new name's stream, where those of the old name come first. */
export interface Histories {
  ofOldName: Recorded[];
  ofNewName: Recorded[];
}

/** What still counts of both names' streams. An idempotency key that both have stays with the old name's run. */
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
