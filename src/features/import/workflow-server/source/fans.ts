import { isObject } from '../../../../core/json/json.ts';
import type { Notes } from '../model/notes.ts';
import { type Activity, actionStep, optionsIn, type Step } from '../model/source-workflow.ts';
import { readPath } from './conditions.ts';
import type { Entry } from './entry.ts';
import { readId, readName, uniqueIds, variableFor } from './ids.ts';

/**
 * Reads a destination in the `graph`. It is an activity, or a fan: several branches that the source runs in parallel. A
 * fan has a temporary id until `unfoldFans` replaces it.
 */
export function readDestination(destination: Entry, notes: Notes): string {
  return isFan(destination) ? JSON.stringify(destination.value) : readId(destination, notes);
}

/**
 * Replaces each fan with its branches in sequence, because parallel branches could not set the variables that are read
 * after them. Each branch adds what it wrote to `<activity>_outputs`, as in the source. An activity that is also
 * reached another way is copied, so that the other way does not continue into the remaining branches.
 */
export function unfoldFans(graph: Entry, initial: string, activities: Activity[], notes: Notes): Activity[] {
  const destinations = graph.entries().flatMap(([, row]) => row.entries().map(([, destination]) => destination));
  const fans = new Map(destinations.filter(isFan).map((fan) => [readDestination(fan, notes), fan]));
  const entered = new Set([
    initial,
    ...activities.flatMap((from) =>
      routesOf(from)
        .filter(({ to }) => to !== from.id)
        .map(({ to }) => to),
    ),
  ]);
  const freshId = uniqueIds(activities.map(({ id }) => id));
  const unfolded = new Map(activities.map((activity) => [activity.id, activity]));
  const starts = new Map<string, string>();

  for (const [key, fan] of fans) {
    const branches = (Array.isArray(fan.value) ? fan.items() : [fan]).map((member) => {
      const id = readId(isObject(member.value) ? member.get('activity') : member, notes);
      const source = activities.find((activity) => activity.id === id);
      if (!source) throw member.invalid(`There is no activity "${id}".`);
      const own = entered.has(id) ? freshId(`${id}-branch`) : id;
      if (own !== id) notes.add('fan-out', member.at, `"${id}" is also entered another way, so here it is "${own}".`);
      entered.add(id);
      return { member, source, id: own };
    });
    if (!branches[0]) throw fan.invalid('This list of activities is empty. Name at least one.');
    starts.set(key, branches[0].id);
    for (const [index, { member, source, id }] of branches.entries()) {
      const branch = { ...structuredClone(source), id };
      branch.steps = collecting(source.id, branch.steps, member, notes);
      const next = branches[index + 1]?.id;
      if (branch.routes.every(({ when }) => when) && next) branch.routes.push({ to: next, at: member.at });
      for (const route of routesOf(branch)) route.to = route.to === source.id ? id : (next ?? route.to);
      unfolded.set(id, branch);
    }
    notes.add('fan-out', fan.at, 'These branches run one after another, rather than side by side.');
  }
  for (const route of [...unfolded.values()].flatMap(routesOf)) route.to = starts.get(route.to) ?? route.to;
  return [...unfolded.values()];
}

function isFan({ given }: Entry): boolean {
  return typeof given?.value === 'object';
}

/** Options that take one exit share its route. */
function routesOf(activity: Activity): { to: string }[] {
  return [...new Set([...activity.routes, ...optionsIn(activity).flatMap(({ route }) => route ?? [])])];
}

function collecting(id: string, steps: Step[], member: Entry, notes: Notes): Step[] {
  const { at } = member;
  const variable = variableFor(id, 'outputs');
  const reset = actionStep(`${id}-begin`, at, [{ type: 'set', variable, value: [], at }]);
  const collect = (item?: string): Step => actionStep(`${id}-collect`, at, [{ type: 'collect', variable, item, at }]);
  if (!isObject(member.value)) return [reset, ...steps, collect()];

  member.allowKeys('activity over variable maxInstances', notes);
  const item = readName(member.get('variable').text(), member);
  const repeat = { type: 'forEach', over: readPath(member.get('over')), variable: item } as const;
  const max = member.get('maxInstances').given?.count();
  return [reset, { kind: 'loop', id: `${id}-each`, actions: [], at, repeat, max, steps: [...steps, collect(item)] }];
}
