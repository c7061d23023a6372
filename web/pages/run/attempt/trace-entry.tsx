import type { ReactNode } from 'react';
import type { Conversation } from '../../../api/types.ts';
import { MAX_MARKDOWN_LENGTH, Markdown } from '../../../content/markdown/markdown.tsx';
import { formatDuration, reveal } from '../../../lib/core.ts';
import { Icon, type IconName } from '../../../ui/icon.tsx';
import { ToolCall } from './tool-call.tsx';

type TraceEvent = Conversation['events'][number];

export function TraceEntry({
  event,
  result,
}: {
  event: TraceEvent;
  result: Extract<TraceEvent, { type: 'tool_result' }> | undefined;
}): ReactNode {
  const entry = (icon: IconName, who: string, body: ReactNode): ReactNode => (
    <li>
      <span title={who}>
        <Icon name={icon} />
        <span className="visually-hidden">{who}</span>
      </span>
      {body}
      <small>{event.ms !== undefined && formatDuration(event.ms)}</small>
    </li>
  );
  const paragraph = (text: string, tone = ''): ReactNode => <p className={`pre-wrap ${tone}`}>{reveal(text.trim())}</p>;
  switch (event.type) {
    case 'start':
      return entry('play', 'It began', paragraph([event.agent, event.model].filter(Boolean).join(', '), 'muted'));
    case 'message':
      return entry(
        'agent',
        'It said',
        event.text.length > MAX_MARKDOWN_LENGTH ? (
          paragraph(event.text)
        ) : (
          <div>
            <Markdown text={event.text} />
          </div>
        ),
      );
    case 'thought':
      return entry('dot', 'It thought', paragraph(event.text, 'muted'));
    case 'compaction':
      return entry('dot', 'It summarised its work, to make room', paragraph(event.text, 'muted'));
    case 'failure':
      return entry('failed', 'It failed', paragraph(event.message, 'bad'));
    case 'tool_call':
      return entry(
        'tool',
        'It called',
        <ToolCall
          tool={event.tool}
          input={event.input}
          output={result?.output}
          failure={result?.failed ? 'Failed' : undefined}
        />,
      );
    default:
      return null;
  }
}
