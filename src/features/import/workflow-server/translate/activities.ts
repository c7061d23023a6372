import type { Notes } from '../model/notes.ts';
import {
  type Activity,
  flatten,
  gatesIn,
  idsIn,
  not,
  optionsIn,
  type Route,
  type SourceWorkflow,
  TERMINAL,
} from '../model/source-workflow.ts';
import { uniqueIds } from '../source/ids.ts';
import { celCondition, celLiteral } from './cel.ts';
import type { Context, Spec } from './context.ts';
import { isDeferred } from './gates.ts';
import { NOTHING, translateSteps } from './steps.ts';

/**
 * Sorts activities into the order in which a run reaches them, so that a jump up the file always goes back to earlier
 * work.
 */
export function inRunningOrder({ activities }: SourceWorkflow, notes: Notes): Activity[] {
  const seen = new Set<Activity>();
  const order: Activity[] = [];
  const visit = (activity: Activity): void => {
    if (seen.has(activity)) return;
    seen.add(activity);
    const targets = [...activity.routes, ...optionsIn(activity).map(({ route }) => route)].map((route) => route?.to);
    for (const next of activities.filter(({ id }) => targets.includes(id))) visit(next);
    order.unshift(activity);
  };
  for (const first of activities.slice(0, 1)) visit(first);
  const rest = activities.filter((activity) => !seen.has(activity));
  for (const { id, at } of rest)
    notes.add('unreachable', at, `No route leads to the activity "${id}". It is kept, and never runs.`);
  return [...order, ...rest];
}

/** Renames a step only where its id would be mistaken: for another step's, or for that of an activity that a gate jumps to. */
export function separateIds({ activities }: SourceWorkflow, notes: Notes): void {
  for (const activity of activities) {
    const steps = flatten(activity.steps);
    const taken = new Set(optionsIn(activity).flatMap(({ route }) => route?.to ?? []));
    const freshId = uniqueIds([...taken, ...steps.map(({ id }) => id)]);
    for (const step of steps) {
      if (taken.has(step.id)) {
        const id = freshId(step.id);
        notes.add('renamed', step.at, `"${step.id}" is now "${id}", since its id names something else here too.`);
        step.id = id;
      }
      taken.add(step.id);
    }
  }
}

/** Each activity as a group, followed by the jumps that choose the next. */
export function translateActivities(context: Context): Spec[] {
  const { workflow, variables, end } = context;
  const skippable = workflow.activities.flatMap(optionsIn).flatMap(({ skips }) => skips);
  const routeId = uniqueIds([end, ...idsIn(workflow)]);

  const specs = workflow.activities.flatMap((activity, index): Spec[] => {
    const steps = flatten(activity.steps);
    const own = {
      ...context,
      activity,
      freshId: uniqueIds([end, ...[...workflow.activities, ...steps].map(({ id }) => id)]),
    };
    const chosen = gatesIn(activity).flatMap((gate) => gate.options.filter((option) => isDeferred(gate, option, own)));
    const deferred = [...new Set(chosen.flatMap(({ route }) => route?.to ?? []))];
    const jump = (to: string): Spec => ({ goto: to === TERMINAL ? end : to });

    return [
      {
        id: activity.id,
        description: activity.description,
        when: skippable.includes(activity.id) ? `!(${celLiteral(activity.id)} in vars.skipped_activities)` : undefined,
        steps: [
          ...(deferred.length > 0 ? [{ set: { next_activity: null } }] : []),
          ...translateSteps(activity.steps, own),
        ],
      },
      ...deferred.map((to) => ({ ...jump(to), when: `vars.next_activity == ${celLiteral(to)}` })),
      ...jumps(activity, workflow.activities[index + 1]?.id ?? TERMINAL).map(({ id, to, when }) => ({
        id: id && routeId(id),
        ...jump(to),
        when: when && celCondition(when, variables.known),
      })),
    ];
  });
  // The workflow ends at an empty step, because `stop: succeeded` would skip judging the outcomes.
  const isEndUsed = JSON.stringify(specs).includes(`"goto":"${end}"`);
  return isEndUsed
    ? [...specs, { id: end, description: 'Where the routes that end the workflow lead.', ...NOTHING }]
    : specs;
}

/** The routes that need a jump, given the activity that is written next. */
function jumps({ routes, at }: Activity, next: string): Route[] {
  const tried = routes.filter(({ when }) => when);
  const fallback = routes.find(({ when }) => !when) ?? { to: TERMINAL, at };
  if (fallback.to === next) return tried;
  const last = tried.at(-1);
  if (last?.when && last.to === next && !last.id) return [...tried.slice(0, -1), { ...fallback, when: not(last.when) }];
  return [...tried, fallback];
}
