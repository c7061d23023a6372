import type { Json } from '../../../../core/json/json.ts';
import { list } from '../../../../core/text/words.ts';
import {
  type Activity,
  comparisonsIn,
  type Gate,
  type GateOption,
  loopsAround,
  type Step,
  TERMINAL,
} from '../model/source-workflow.ts';
import { assignments } from './actions.ts';
import { celLiteral, celTemplate } from './cel.ts';
import type { ActivityContext, Spec } from './context.ts';
import { asksForText, intentOf, judgesWork, saysYes } from './wording.ts';
import { documentsBefore, isWork, workBefore } from './work.ts';

const MIN_TIMER_MS = 1000;

type Then = 'continue' | 'stop' | { goto: string };

export function translateGate(gate: Gate, context: ActivityContext): Spec {
  const { notes, variables } = context;
  const isVerdict = judgesWork(gate);
  const work = workBefore(gate, context);
  const earlier = documentsBefore(gate, context);
  const judged = work.length + earlier.length > 0 ? [...earlier, ...work] : previousWork(context);
  const reviews = isVerdict ? [...new Set(judged.map(({ id }) => id))] : [];
  if (reviews.length > 0) notes.add('reviews-inferred', gate.at, `"${gate.id}" reviews ${list(reviews)}.`);

  const reason = context.consents.has(gate)
    ? 'an outcome rests on its consent'
    : reviews.length > 0 && "its default would attest to an agent's own work";
  if (gate.timer && reason) notes.add('gate-hardened', gate.at, `"${gate.id}" waits for a person, since ${reason}.`);
  const timer = reason ? undefined : gate.timer;
  if (timer && timer.afterMs < MIN_TIMER_MS)
    notes.add('timer-raised', gate.at, `"${gate.id}" waits 1s, which is the shortest timer.`);

  const back = work[0]?.id ?? previousActivity(context)?.id ?? gate.id;
  return {
    checkpoint: celTemplate(gate.message, variables.known),
    reviews: reviews.length > 0 || timer ? reviews : undefined,
    options: gate.options.map((option) => translateOption(gate, option, back, option.id === timer?.option, context)),
    auto_advance: timer && { option: timer.option, after: duration(Math.max(timer.afterMs, MIN_TIMER_MS)) },
  };
}

/**
 * Whether an option's jump waits until the rest of its activity has run. It does if the later steps expect that answer,
 * or if the option is an approval that leads forward.
 */
export function isDeferred(gate: Gate, option: GateOption, { workflow, activity }: ActivityContext): boolean {
  const { route } = option;
  if (!route || route.isImmediate || activity.steps.at(-1) === gate) return false;
  if (isAllowedFor(gate, option, activity)) return true;
  if (intentOf(option) !== 'other') return false;
  return (
    route.to === TERMINAL ||
    workflow.activities.findIndex(({ id }) => id === route.to) > workflow.activities.indexOf(activity)
  );
}

/** Whether every later step tests what the answer sets, and one keeps a value for it, such as a count of rounds. */
function isAllowedFor(gate: Gate, { set }: GateOption, { steps }: Activity): boolean {
  const rest = steps.includes(gate) ? steps.slice(steps.indexOf(gate) + 1) : [];
  const isGuarded = ({ when }: Step): boolean =>
    comparisonsIn(when).some(({ path }) => set.some(([name]) => name === path));
  const keepsValue = ({ kind, actions }: Step): boolean =>
    kind === 'action' && actions.some(({ type }) => type === 'set' || type === 'derive');
  return rest.every(isGuarded) && rest.some(keepsValue);
}

function translateOption(
  gate: Gate,
  option: GateOption,
  back: string,
  isDefault: boolean,
  context: ActivityContext,
): Spec {
  const { id, label, description, reply, route, skips, at } = option;
  const then = destination(gate, option, back, context);
  const set = assignments(option.set, context);
  if (route && isDeferred(gate, option, context)) set.next_activity = celLiteral(route.to);
  if (skips.length > 0) set.skipped_activities = `vars.skipped_activities + [${skips.map(celLiteral).join(', ')}]`;

  if (reply) set[reply] = 'self.note';

  const revises = intentOf(option) === 'revise';
  const isRevision = revises && typeof then === 'object';
  const wantsText =
    reply !== undefined || asksForText(option) || (revises && (route !== undefined || option.isImplied === true));
  const needsText = !isDefault && then !== 'stop' && !isRevision && wantsText;
  if (needsText) {
    context.notes.add('note-required', at, `"${id}" at "${gate.id}" asks for typed text, which later turns are shown.`);
    set.gate_notes = `vars.gate_notes + [${celLiteral(`${gate.id}, ${id}: `)} + self.note]`;
  }
  const isInert = (other: GateOption): boolean =>
    other.set.length + other.skips.length === 0 && !other.route && intentOf(other) === 'other';
  const firstInert = gate.options.find(isInert);
  if (firstInert && firstInert !== option && isInert(option) && !needsText && !asksForText(firstInert)) {
    context.notes.add(
      'no-effect',
      at,
      `"${id}" at "${gate.id}" has no effect in the source, so it goes on just as "${firstInert.id}" does.`,
    );
  }
  return {
    id,
    label: description ? `${label.replace(/\.$/, '')}. ${description}` : label,
    then,
    consents: context.consents.has(gate) ? saysYes(option) : undefined,
    set: Object.keys(set).length > 0 ? set : undefined,
    note: needsText || (isRevision && !isDefault) ? 'required' : undefined,
  };
}

function destination(gate: Gate, option: GateOption, back: string, context: ActivityContext): Then & Json {
  const { id, route, set, skips, at } = option;
  const { notes, variables, activity } = context;
  const intent = intentOf(option);
  if (route && isDeferred(gate, option, context)) return 'continue';
  if (route?.to === TERMINAL && intent === 'abandon') {
    notes.add('option-stops', at, `"${id}" at "${gate.id}" would have ended the run as a success. It now stops it.`);
    return 'stop';
  }
  if (route) return { goto: route.to === TERMINAL ? context.end : route.to };
  if (
    intent === 'other' ||
    skips.length > 0 ||
    isActedOn(set, gate, context) ||
    (intent === 'abandon' && set.some(([name]) => variables.affectsFlow(name)))
  )
    return 'continue';

  const isForOneItem = loopsAround(gate, activity).some(({ repeat }) => repeat.type === 'forEach');
  const rejectsItem = isForOneItem && id.startsWith('reject');
  if (rejectsItem && set.length > 0) return 'continue';
  if (intent === 'abandon' && !rejectsItem) {
    notes.add('option-stops', at, `"${id}" at "${gate.id}" would have gone on as if approved. It now stops the run.`);
    return 'stop';
  }
  notes.add(
    'way-back',
    at,
    `"${id}" at "${gate.id}" would have gone on as if approved. It now goes back to "${back}", with a note.`,
  );
  return { goto: back };
}

/** Whether the source has its own way to act on what an option sets, so that it needs no way back. */
function isActedOn(set: GateOption['set'], gate: Gate, { workflow, variables, activity }: ActivityContext): boolean {
  const flowSettings = set.filter(([name]) => variables.affectsFlow(name));
  const approvals = gate.options.filter((option) => intentOf(option) === 'other').flatMap((option) => option.set);
  const earlier = workflow.activities.slice(0, workflow.activities.indexOf(activity) + 1).map(({ id }) => id);
  const routed = activity.routes.flatMap(({ when }) => comparisonsIn(when)).map(({ path }) => path);
  const goesBack = activity.routes.some(({ to }) => earlier.includes(to));
  if (goesBack && set.length > 0 && [...set, ...approvals].some(([name]) => routed.includes(name))) return true;
  if (loopsAround(gate, activity).some(({ repeat }) => repeat.type !== 'forEach')) return flowSettings.length > 0;
  // Outside a loop, an option that clears a flag, or sets the flag that the gate itself tests, only withholds approval.
  const own = comparisonsIn(gate.when).map(({ path }) => path);
  return flowSettings.some(([name, value]) => value !== false && !own.includes(name));
}

function previousActivity({ workflow, activity }: ActivityContext): Activity | undefined {
  const earlier = workflow.activities.slice(0, workflow.activities.indexOf(activity));
  return earlier.findLast(({ routes, steps }) => routes.some(({ to }) => to === activity.id) && steps.some(isWork));
}

/** A gate that opens its activity is about the activity that led to it. */
function previousWork(context: ActivityContext): Pick<Step, 'id'>[] {
  const previous = previousActivity(context);
  return previous ? [previous] : [];
}

function duration(ms: number): string {
  if (ms % 60_000 === 0) return `${ms / 60_000}m`;
  return ms % 1000 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}
