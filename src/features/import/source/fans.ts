import { isObject } from '../../../core/json.ts';
import type { Notes } from '../notes.ts';
import { readPath } from './conditions.ts';
import type { Entry } from './entry.ts';
import { readId, readName } from './ids.ts';
import { type Activity, actionStep, type Step } from './model.ts';

/** The activity that a destination of the `graph` enters first. */
export function firstOf(destination: Entry, notes: Notes): string {
  const [first] = membersOf(destination);
  if (!first) throw destination.invalid('This list of activities is empty. Name at least one.');
  return activityOf(first, notes);
}

/**
 * The branches of a fan run one after another, since side by side they could not set the variables that the join
 * reads. Each adds what it wrote to `<activity>_outputs`, as in the source.
 */
export function unfoldFans(graph: Entry, activities: Activity[], notes: Notes): void {
  const destinations = graph.entries().flatMap(([, row]) => row.entries().map(([, destination]) => destination));
  const fans = new Map(
    destinations.filter(({ given }) => typeof given?.value === 'object').map((fan) => [JSON.stringify(fan.value), fan]),
  );
  const unfolded = new Set<Activity>();
  for (const fan of fans.values()) {
    const members = membersOf(fan);
    for (const [index, member] of members.entries()) {
      const id = activityOf(member, notes);
      const activity = activities.find((candidate) => candidate.id === id);
      if (!activity) throw member.invalid(`There is no activity "${id}".`);
      if (unfolded.has(activity))
        throw member.invalid(`"${id}" is a branch of two different fans. Copy it under another id for one.`);
      unfolded.add(activity);
      activity.steps = asBranch(activity, member, notes);
      const next = members[index + 1];
      if (next) activity.routes = [{ to: activityOf(next, notes), when: undefined, at: next.at }];
    }
    notes.add('fan-out', fan.at, 'These branches run one after another, rather than side by side.');
  }
}

function asBranch({ id, steps }: Activity, member: Entry, notes: Notes): Step[] {
  const { at } = member;
  const variable = `${id.replace(/-/g, '_')}_outputs`;
  const reset = actionStep(`${id}-begin`, at, [{ type: 'set', variable, value: [], when: undefined, at }]);
  const collect = (item?: string): Step =>
    actionStep(`${id}-collect`, at, [{ type: 'collect', variable, item, when: undefined, at }]);
  if (!isObject(member.value)) return [reset, ...steps, collect()];

  member.knows('activity over variable maxInstances', notes);
  const item = readName(member.get('variable').text(), member);
  const repeat = { type: 'forEach', over: readPath(member.get('over')), variable: item } as const;
  const max = member.get('maxInstances').given?.count();
  return [
    reset,
    {
      ...actionStep(`${id}-each`, at, []),
      kind: 'loop',
      repeat,
      max,
      breakWhen: undefined,
      steps: [...steps, collect(item)],
    },
  ];
}

function membersOf(destination: Entry): Entry[] {
  return Array.isArray(destination.value) ? destination.items() : [destination];
}

function activityOf(member: Entry, notes: Notes): string {
  return readId(isObject(member.value) ? member.get('activity') : member, notes);
}
