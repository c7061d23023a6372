import { Option } from 'commander';
import { lookUp } from '../../../../app/lists/lists.ts';
import { spelledJson } from '../../../../core/json/spelling.ts';
import { truncate } from '../../../../core/text/words.ts';
import { relativeTime } from '../../../../core/time/duration.ts';
import {
  type EventView,
  eventDetail,
  listEvents,
  OUTCOMES,
  type Outcome,
  replayEvent,
} from '../../../../features/triggers/index.ts';
import { wholeNumber } from '../../../cli/arguments/option-types.ts';
import { type Command, EXIT, type Result } from '../../../cli/command.ts';
import type { Style } from '../../../cli/render/style.ts';
import { labelled, oneLine, paragraphs, safe, section, table } from '../../../cli/render/text.ts';
import type { Session } from '../../../cli/session.ts';
import { addQueueOption, carryOnQueued } from './queued-runs.ts';

const DEFAULT_LIMIT = 50;
const SUMMARY_WIDTH = 60;

const MARKS: Record<Outcome, string> = {
  started: 'ok',
  repeat: 'skipped',
  passed_over: 'skipped',
  paused: 'warning',
  refused: 'error',
};

export const events: Command<{ outcome?: Outcome; limit?: number }> = {
  usage: 'events [workflow]',
  summary: 'List the events that triggers received, and what became of each',
  examples: ['events', 'events triage --outcome refused'],
  options: (parser) =>
    parser
      .addOption(new Option('--outcome <outcome>', 'only those with this outcome').choices(OUTCOMES))
      .option('-n, --limit <count>', `how many to list (default: ${DEFAULT_LIMIT})`, wholeNumber),
  async run(session, [workflow], { outcome, limit = DEFAULT_LIMIT }) {
    const app = await session.app();
    const found = await listEvents(app, { workflow, outcome, limit });
    const text = (): string => {
      const rows = found.map((event) => [
        event.id,
        oneLine(event.workflow),
        event.trigger,
        truncate(oneLine(event.summary), SUMMARY_WIDTH),
        relativeTime(event.at, app.clock.now()),
        outcomeText(event, session.style),
      ]);
      const headings = ['EVENT', 'WORKFLOW', 'TRIGGER', 'WHAT', 'CAME', 'OUTCOME'].map(session.style.dim);
      return rows.length > 0 ? table([headings, ...rows]) : 'No events.';
    };
    return { json: found, text };
  },
};

export const replay: Command<{ wait?: boolean }> = {
  usage: 'replay <event>',
  summary: "Run an event again, with the workflow's triggers as they are now",
  examples: ['replay e-7k3m'],
  options: addQueueOption,
  async run(session, [typed = ''], { wait }) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'event');
    const event = await replayEvent(app, id, await session.caller());
    const { style } = session;
    if (!event.run) return { json: event, text: () => `${event.id}  ${outcomeText(event, style)}`, exit: EXIT.refused };
    const { statuses, exit, note } = await carryOnQueued(session, [event.run], wait);
    const status = statuses.get(event.run) ?? 'queued';
    const text = (): string => paragraphs(`${event.id} started ${event.run}: ${style.status(status)}`, note);
    return { json: { ...event, run_status: status }, text, exit };
  },
};

export async function showEvent(session: Session, id: string): Promise<Result> {
  const { style } = session;
  const event = await eventDetail(await session.app(), id);
  const facts = [
    ['workflow', oneLine(event.workflow)],
    ['source', oneLine(event.source)],
    ['came', event.at],
    ['outcome', outcomeText(event, style)],
    ['replay of', event.replay_of ?? ''],
  ];
  const text = (): string =>
    paragraphs(
      `${style.bold(id)}  ${oneLine(event.summary)}`,
      labelled(
        facts.filter(([, value]) => value),
        style,
      ),
      event.payload
        ? section('Payload', safe(spelledJson(event.payload, '  ')), style)
        : 'Its payload is no longer kept.',
      event.payload && `${style.dim('Run it again:')} ${session.command('replay', id)}`,
    );
  return { json: event, text };
}

function outcomeText({ outcome, run, reason }: EventView, style: Style): string {
  return `${style.mark(MARKS[outcome])} ${outcome.replace('_', ' ')}  ${oneLine(reason ?? run ?? '')}`;
}
