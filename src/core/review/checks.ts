import { firstApproval } from '../decisions/answers.ts';
import { type Content, contentOf, type Decision } from '../decisions/decision.ts';
import type { Recorded } from '../journal/events.ts';
import type { Observed } from '../runs/content-events.ts';
import { addressOf } from '../runs/paths.ts';
import type { AttemptResult, AttemptStarted } from '../runs/run-events.ts';

/** A check of what a decision reviews: an expectation of a reviewed step, or a script that ran before the question. */
export interface ReviewCheck {
  step: string;
  /** The step's visit. */
  path: string;
  /** The expectation. Null for a script's own result. */
  check: string | null;
  passed: boolean;
  /** Which version of the content it ran on. `unknown` if the journal has no hash of what the script read. */
  ran_on: 'this' | 'earlier' | 'unknown';
}

interface Attempt extends Recorded<AttemptStarted> {
  /** Its position in the journal. */
  order: number;
  result?: AttemptResult;
  observed?: Observed[];
}

/** `earlier` are the decisions that the same gate asked before. */
export function checksOf(decision: Decision, earlier: Decision[], events: Recorded[]): ReviewCheck[] {
  const attempts = latestAttempts(decision, events);
  const content = contentOf(decision);
  const corrected = (decision.answer ?? firstApproval(decision))?.correction;
  const lastTurn = attempts.findLast(({ agent }) => agent);

  const versionSeen = (attempt: Attempt, item: Content, index: number): ReviewCheck['ran_on'] | undefined => {
    if (item.type === 'step') {
      const source = attempts.find(({ path }) => path === item.visit);
      const isRead = attempt.inputs.some(({ type, name }) => type === 'step' && name === addressOf(item.visit ?? ''));
      if (!source || (attempt !== source && (!isRead || attempt.agent))) return undefined;
      return attempt.order >= source.order && corrected?.index !== index ? 'this' : 'earlier';
    }
    if (attempt.agent || attempt.result?.checkout) return undefined;
    const seen = attempt.observed?.find(({ type, path }) => type === item.type && path === item.path);
    if (seen) return seen.hash === item.hash ? 'this' : 'earlier';
    if (attempt.inputs.some(({ hash }) => hash === item.hash)) return 'this';
    if (!lastTurn || attempt.order < lastTurn.order) return undefined;
    const hasChanged = earlier.some((it) => it.openedAt >= attempt.at && contentOf(it)[index]?.hash !== item.hash);
    return hasChanged ? 'earlier' : 'unknown';
  };

  return attempts.flatMap((attempt) => {
    const { path, result } = attempt;
    const versions = content.map((item, index) => versionSeen(attempt, item, index));
    const ran_on = (['earlier', 'this', 'unknown'] as const).find((version) => versions.includes(version));
    if (!result || !ran_on) return [];
    const isAuthor = content.some((item) => item.type === 'step' && item.visit === path);
    const own = isAuthor ? [] : [{ check: null, passed: result.status === 'succeeded' }];
    const step = addressOf(path).split('/').at(-1) ?? path;
    return [...own, ...result.checks].map(({ check, passed }) => ({ step, path, check, passed, ran_on }));
  });
}

/** The last attempt of each step before the question was asked, oldest first. */
function latestAttempts(decision: Decision, events: Recorded[]): Attempt[] {
  const byStep = new Map<string, Attempt>();
  const reviewed = new Set(contentOf(decision).map((item) => item.type === 'step' && item.visit));
  const itemLoops = new Set(events.flatMap((event) => (event.type === 'loop.listed' ? event.path : [])));
  const isNear = (path: string): boolean => reviewed.has(path) || leadsTo(decision.path ?? '', path, itemLoops);
  for (const [order, event] of events.entries()) {
    if (event.type === 'decision.opened' && event.question.id === decision.id) break;
    if (event.type === 'attempt.started' && isNear(event.path)) byStep.set(addressOf(event.path), { ...event, order });
    if (event.type !== 'attempt.finished' && event.type !== 'content.observed') continue;
    const attempt = byStep.get(addressOf(event.path));
    if (attempt?.path !== event.path) continue;
    if (event.type === 'attempt.finished') attempt.result = event;
    else if (event.moment === 'after') attempt.observed = event.places;
  }
  return [...byStep.values()].sort((a, b) => a.order - b.order);
}

/**
 * Whether a visit is part of the work that led to a gate. In a loop around the gate, only the gate's own pass is. A
 * `while` or `until` loop before the gate is too, but the items of a `for_each` are each about something else.
 */
function leadsTo(gate: string, visit: string, itemLoops: Set<string>): boolean {
  return [...visit.matchAll(/\[\d+\]/g)].every(({ 0: pass, index }) => {
    const loop = visit.slice(0, index);
    return gate.startsWith(`${loop}[`) ? gate.startsWith(loop + pass) : !itemLoops.has(loop);
  });
}
