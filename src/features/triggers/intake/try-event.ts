import type { JsonObject } from '../../../core/json/json.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import type { EventTrial } from '../../../runtime/feature/workflow-tests.ts';
import { type EventTrigger, eventTriggersOf } from '../model/on/event-trigger.ts';
import { matchEvent } from '../model/on/match.ts';

/** For each kind of trigger: the fields that only its events have, and values for those that a made-up event omits. */
const EVENTS: Record<EventTrigger['kind'], { marks: string[]; defaults: JsonObject }> = {
  webhook: { marks: ['body', 'headers', 'type'], defaults: { body: {}, headers: {}, type: '', id: 'test' } },
  files: { marks: ['path', 'name'], defaults: {} },
  after: { marks: ['outputs', 'status', 'run', 'workflow'], defaults: { status: 'succeeded', outputs: {} } },
  poll: { marks: ['item'], defaults: {} },
};

/** What a workflow's triggers would make of an event. `wanted` is a kind of trigger, or the start of a source. */
export function tryEvent(compiled: Compiled, event: JsonObject, wanted: string | undefined): EventTrial {
  const all = eventTriggersOf(compiled);
  const fitting = all.filter(({ kind, source }) =>
    wanted ? source.startsWith(wanted) : EVENTS[kind].marks.some((field) => field in event),
  );
  const [first] = fitting;
  if (!first) {
    const sources = all.map(({ source }) => `"${source}"`).join(', ');
    const reason = sources
      ? `No trigger takes such an event. A webhook's payload goes under "body". Or name a trigger: ${sources}.`
      : 'The workflow has no trigger under "on".';
    return { outcome: 'refused', reason };
  }
  const triggers = fitting.filter(({ kind }) => kind === first.kind);
  const match = matchEvent(triggers, { ...EVENTS[first.kind].defaults, ...event });
  if ('outcome' in match)
    return { outcome: match.outcome === 'passed_over' ? match.outcome : 'refused', reason: match.reason };
  return {
    outcome: 'started',
    trigger: first.kind,
    inputs: match.inputs,
    typed: match.typed,
    untrusted: match.fromEvent,
  };
}
