import { evaluateAll } from '../../expression/template.ts';
import { jumpTarget } from '../../workflow/navigate.ts';
import type { GotoStep, SetStep, StopStep } from '../../workflow/workflow.ts';
import { type Command, contextOf, type Frame, finish, recordable } from '../command.ts';
import { whatStops } from '../items.ts';
import type { Visit } from '../state.ts';
/** `set`, `goto` and `stop` end as soon as they begin. */
export function nextInInstant(frame: Frame, visit: Visit<SetStep | GotoStep | StopStep>): Command[] {
  const { step, scope } = visit;
  switch (step.kind) {
    case 'set':
      return finish(visit, 'succeeded', { set: recordable(evaluateAll(step.values, contextOf(frame, { scope }))) });
    case 'goto':
      return finish(visit, 'succeeded', {
        exit: { type: 'goto', address: jumpTarget(step.list, step.target)?.address ?? '' },
      });
    case 'stop': {
      const { id, status, description } = step;
      const reason =
        status === 'succeeded'
          ? null
          : `Step "${id}" ended ${whatStops(scope)}${description ? `: ${description}` : '.'}`;
      return finish(visit, status, { exit: { type: 'end', status, reason } });
    }
  }
}
