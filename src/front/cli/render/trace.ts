import { count } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { TraceEvent } from '../../../core/turns/trace-events.ts';
import { TraceReader } from '../../../host/evidence/trace-file.ts';
import type { Style } from './style.ts';
import { indent, oneLine, safeOutput } from './text.ts';

const TIME_WIDTH = 8;
const LABEL_WIDTH = 7;
const MARGIN = ' '.repeat(TIME_WIDTH + LABEL_WIDTH + 4);

/** Returns a function that turns each chunk of a trace into readable lines. */
export function traceRenderer(style: Style): (chunk: Buffer) => string {
  const reader = new TraceReader();
  const render = (event: TraceEvent): string => {
    const [label, text] = describe(event);
    const time = event.ms === undefined ? '' : formatDuration(event.ms);
    const body = indent(safeOutput(text).trim(), MARGIN).trimStart();
    return `${style.dim(`${time.padStart(TIME_WIDTH)}  ${label.padEnd(LABEL_WIDTH)}`)}  ${body}\n`;
  };
  return (chunk) => reader.read(chunk).map(render).join('');
}

function describe(event: TraceEvent): [label: string, text: string] {
  switch (event.type) {
    case 'start':
      return ['agent', [event.agent, event.model].filter(Boolean).join(', ')];
    case 'message':
      return ['said', event.text];
    case 'thought':
      return ['thought', event.text];
    case 'compaction':
      return ['summary', event.text];
    case 'tool_call':
      return ['called', `${oneLine(event.tool)} ${JSON.stringify(event.input) ?? ''}`];
    case 'tool_result':
      return [event.failed ? 'error' : 'got', event.output];
    case 'usage': {
      const cost = event.costUsd === null ? '' : `, $${event.costUsd.toFixed(4)}`;
      return ['used', `${count(event.inputTokens + event.outputTokens, 'token')}${cost} so far`];
    }
    case 'failure':
      return ['failed', `${event.cause}: ${event.message}`];
  }
}
