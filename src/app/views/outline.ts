import { jumpTarget } from '../../core/workflow/navigate.ts';
import type { Option, Step, StepList } from '../../core/workflow/workflow.ts';

/** A step as it is written, whether or not a run has reached it. */
export interface OutlineStep {
  id: string;
  /** The ids from the top list down, such as `each/fetch`. A visit's path is this, with its numbers. */
  address: string;
  kind: Step['kind'];
  description: string | null;
  /** A script's command. */
  command: string | null;
  /** What it names: its agent, its child workflow, the status that it stops with, or the kind of thing it waits for. */
  subject: string | null;
  when: string | null;
  /** Whether it takes a lock. The lock's name is known only during a run. */
  has_lock: boolean;
  continues_on_error: boolean;
  loop: 'for_each' | 'while' | 'until' | null;
  /** The condition of a `while` or `until` loop. */
  condition: string | null;
  /** How many items of a loop, or steps of a plain group, run at once. */
  parallel: number | null;
  independent: boolean;
  /** Where each option of a gate leads. A `goto` step has one, with no option. */
  routes: OutlineRoute[];
  steps: OutlineStep[];
}

export interface OutlineRoute {
  option: string | null;
  label: string | null;
  effect: 'continue' | 'stop' | 'goto';
  /** The address of the step that it jumps to. */
  to: string | null;
}

export function outline({ steps }: StepList): OutlineStep[] {
  return steps.map((step) => ({
    id: step.id,
    address: step.address,
    kind: step.kind,
    description: step.description ?? null,
    command: null,
    subject: null,
    when: step.when?.source ?? null,
    has_lock: step.lock !== undefined,
    continues_on_error: 'continueOnError' in step && step.continueOnError,
    loop: null,
    condition: null,
    parallel: null,
    independent: false,
    routes: [],
    steps: [],
    ...detailsOf(step),
  }));
}

function detailsOf(step: Step): Partial<OutlineStep> {
  switch (step.kind) {
    case 'run':
      return { command: step.command };
    case 'checkout':
      return { command: step.source };
    case 'group': {
      const { loop, parallel = null, independent, body } = step;
      const condition = loop && loop.type !== 'for_each' ? loop.condition.source : null;
      return { loop: loop?.type ?? null, condition, parallel, independent, steps: outline(body) };
    }
    case 'checkpoint':
      return { routes: step.options.map(({ id, label, effect }) => ({ option: id, label, ...routeOf(step, effect) })) };
    case 'goto':
      return { routes: [{ option: null, label: null, ...routeOf(step, { goto: step.target }) }] };
    case 'agent':
      return { subject: step.agent };
    case 'workflow':
      return { subject: step.workflow };
    case 'wait':
      return { subject: step.form };
    case 'stop':
      return { subject: step.status };
    case 'set':
      return {};
  }
}

function routeOf({ list }: Step, effect: Option['effect']): Pick<OutlineRoute, 'effect' | 'to'> {
  if (typeof effect === 'string') return { effect, to: null };
  return { effect: 'goto', to: jumpTarget(list, effect.goto)?.address ?? null };
}
