import { isStartedByAgent } from '../../access/permissions.ts';
import { checkoutPath } from '../../checkout/folder.ts';
import type { Subject } from '../../decisions/decision.ts';
import type { JsonObject } from '../../json/json.ts';
import { spelledJson } from '../../json/spelling.ts';
import { ANY_MCP_CALLER } from '../../turns/attached-turn.ts';
import { reviewedCheckouts } from '../../workflow/data-flow.ts';
import { refuses } from '../../workflow/gate-options.ts';
import { contains, groupsAround, stepsNamed } from '../../workflow/navigate.ts';
import type { CheckpointStep, Step } from '../../workflow/workflow.ts';
import type { Frame } from '../command.ts';
import { expandGroupVisit, latestVisit, leavesOf } from '../lookup.ts';
import { isAnsweredWith, outputOf, type RunState, scopesAround, type Visit } from '../state.ts';
import { sharedDepth } from './answered-gates.ts';
import { isLeftOut } from './left-out-items.ts';

type Gate = Visit<CheckpointStep>;
type Reviewed = { id: string; visit: Visit | undefined };

/** The gates whose content must be unchanged since its approval before a visit may start a process or a child run. */
export function approvalsBefore(state: RunState, visit: Visit): Gate[] {
  if (state.conclusion) return [];
  const { step } = visit;
  const guards = (gate: CheckpointStep): boolean =>
    Boolean(gate.reviews?.length) && (gate.order < step.order || actsOnAnswer(step, gate));
  return [...state.gates.around(visit, guards)].filter(
    (gate) =>
      gate.own.approval &&
      !wasTurnedDown(state, gate) &&
      (state.renewing.has(gate) || !isLeftOut(state, gate.scope, gate.step, visit)) &&
      (gate.step.order < step.order || !wasSentBack(state, gate)),
  );
}

/**
 * Whether a step, or a group around it, reads a gate's answer. An earlier step that does not is only revising the
 * content, and needs no approval.
 */
function actsOnAnswer(step: Step, gate: CheckpointStep): boolean {
  const readsAnswer = ({ references }: Step): boolean =>
    references.some(
      ([root, id, field]) => root === 'steps' && id === gate.id && field !== 'note' && field !== 'comments',
    );
  return [step, ...groupsAround(step)].some((reader) => !contains(reader, gate) && readsAnswer(reader));
}

/**
 * Whether a gate was rejected with an option that continues the run. Nothing was approved, so the content is free to
 * change.
 */
function wasTurnedDown({ renewing }: RunState, gate: Gate): boolean {
  const { step, own } = gate;
  return (
    own.answer === own.approval &&
    !renewing.has(gate) &&
    isAnsweredWith(step, own.answer, (_, option) => refuses(option))
  );
}

/** Whether a gate's latest answer sent the run back, so that earlier steps may revise what was approved before. */
function wasSentBack({ renewing }: RunState, gate: Gate): boolean {
  return gate.own.answer !== gate.own.approval && !renewing.has(gate);
}

/** Whether a parallel branch or a parent run is already asking again a gate that this visit depends on. */
export function isAwaitingRenewal({ state, isBlockedByParent }: Frame, visit: Visit): boolean {
  if (isBlockedByParent && !state.conclusion) return true;
  return state.renewing.size > 0 && approvalsBefore(state, visit).some((gate) => state.renewing.has(gate));
}

/** The latest visits to the steps that a gate's `reviews` name. A group is expanded to the steps inside it. */
function reviewedVisits(state: RunState, { step, scope }: Gate): Reviewed[] {
  return (step.reviews ?? []).flatMap((review): Reviewed[] => {
    if (!('step' in review)) return [];
    const visits = stepsNamed(step.list, review.step).flatMap((named) => {
      const visit = latestVisit(state, scope, named);
      if (!visit) return [];
      // From outside a `for_each`, a step inside it means every item's visit and not only the last.
      const loop = [...scopesAround(visit.scope)].findLast(
        ({ group, items }) => group?.own.items && items.length > sharedDepth(named, step),
      )?.group;
      const all = loop ? [...leavesOf(loop)].filter((leaf) => leaf.step === named) : [];
      return all.length > 0 ? all : expandGroupVisit(visit);
    });
    return visits.length > 0
      ? visits.map((visit) => ({ id: visit.step.id, visit }))
      : [{ id: review.step, visit: undefined }];
  });
}

export function reviewedSteps(state: RunState, gate: Gate): Subject[] {
  return reviewedVisits(state, gate).map(({ id, visit }): Subject => {
    if (visit?.kind === 'checkout' && visit.status === 'succeeded')
      return { type: 'git', path: checkoutPath(state.created, visit), checkout: id };
    return {
      type: 'step',
      step: id,
      visit: visit?.path ?? null,
      ...(visit ? shownOf(visit) : { text: '(has not run)' }),
    };
  });
}

/** What a reviewer is shown of a visit: its folder of evidence, its values, or else only its status. */
function shownOf(visit: Visit): { dir: string; author?: string } | { text: string } {
  const asText = (values?: JsonObject) => ({ text: values ? spelledJson(values, '  ') : `(${visit.status})` });
  switch (visit.kind) {
    case 'run':
    case 'agent': {
      const attempt = outputOf(visit);
      return attempt ? { dir: attempt.dir, ...(attempt.agent && { author: attempt.agent }) } : asText(visit.assigned);
    }
    case 'workflow':
      return asText(visit.own.result?.outputs);
    case 'wait':
      return visit.own.signal ? { text: spelledJson(visit.own.signal.data, '  ') } : asText();
    case 'checkout':
    case 'checkpoint':
    case 'group':
    case 'set':
    case 'goto':
    case 'stop':
      return asText(visit.assigned);
  }
}

/**
 * The agents that may have written what a gate reviews. Nothing records who wrote a file, or what a script or a child
 * run took from the workspace. So any content other than an agent's own output counts as the work of every agent that
 * has run so far.
 */
export function authorsOf(state: RunState, gate: Gate): string[] {
  const authors = new Set<string>();
  const reviews = gate.step.reviews ?? [];
  const hasPlaces = reviews.some((review) => !('step' in review)) || reviewedCheckouts(gate.step).length > 0;
  let mayBeByAnyAgent = hasPlaces || (reviews.length === 0 && gate.step.message.references.length > 0);
  for (const { visit } of reviewedVisits(state, gate)) {
    if (visit?.kind === 'agent') authors.add(visit.step.agent);
    else if (visit) mayBeByAnyAgent = true;
    if (visit?.kind === 'agent' && outputOf(visit)?.attached) authors.add(ANY_MCP_CALLER);
  }
  // The user's own agent can edit files outside any turn, and then start a run that reviews them.
  if (hasPlaces && isStartedByAgent(state.created)) authors.add(ANY_MCP_CALLER);
  return [...new Set([...authors, ...(mayBeByAnyAgent ? state.agents : [])])];
}
