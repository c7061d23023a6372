import escapeRegExp from 'escape-string-regexp';
import { isObject, mapValues } from '../json/json.ts';
import type { Event, Recorded } from './events.ts';

/** A workflow's folder has another name. */
export interface Rename {
  from: string;
  to: string;
}

export type RenameEvent =
  /** In the new name's stream. It only tells a person: the suspicion itself is worked out from the files. */
  | ({ type: 'workflow.rename_suspected'; message: string } & Rename)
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
export function underPresentNames(events: Recorded[]): Recorded[] {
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

/** What follows `workflow.renamed` in the new name's stream: the old name's history, and then any of its own. */
export function carriedOver(old: Recorded[], own: Recorded[], rename: Rename): Recorded[] {
  const [earlier = [], later = []] = [old, own].map((events) =>
    events
      .slice(countSuperseded(events))
      .filter(({ type }) => !/^(notice\.|definition\.|promotion\.|request\.|workflow\.rename)/.test(type))
      .map((event) => renamedIn(event, rename)),
  );
  const taken = new Set(earlier.map(uniqueKeyOf));
  const isRepeat = (event: Event): boolean => uniqueKeyOf(event) !== undefined && taken.has(uniqueKeyOf(event));
  const repeated = new Set(
    later.flatMap((event) => (event.type === 'finding.opened' && isRepeat(event) ? event.finding : [])),
  );
  const kept = later.flatMap((event): Recorded | [] => {
    if (event.type.startsWith('finding.') && 'finding' in event && repeated.has(event.finding as string)) return [];
    if (!isRepeat(event)) return event;
    if (event.type !== 'schedule.settled') return [];
    // Its slot has an outcome already, but the schedule must still move past it.
    const added = later.find((other) => other.type === 'schedule.added' && other.schedule === event.schedule);
    return { ...added, next: event.next, at: event.at } as Recorded;
  });
  return [...earlier, ...kept];
}

/** What a workflow can have only one of. */
function uniqueKeyOf(event: Event): string | undefined {
  if (event.type === 'finding.opened') return JSON.stringify([event.step, event.rule, event.subject]);
  if (event.type === 'schedule.settled') return `slot ${event.schedule} ${event.first}`;
  return event.type === 'trigger.keyed' ? `trigger ${event.key}` : undefined;
}
