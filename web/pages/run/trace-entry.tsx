import type { ReactNode } from 'react';
import type { Conversation } from '../../api/types.ts';
import { LONGEST_MARKDOWN, Markdown } from '../../content/markdown.tsx';
import { formatDuration, reveal } from '../../lib/core.ts';
import { Icon, type IconName } from '../../ui/icon.tsx';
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
        <span className="unseen">{who}</span>
      </span>
      {body}
      <small>{event.ms !== undefined && formatDuration(event.ms)}</small>
    </li>
  );
  const said = (text: string, tone = ''): ReactNode => <p className={`written ${tone}`}>{reveal(text.trim())}</p>;
  switch (event.type) {
    case 'start':
      return entry('play', 'It began', said([event.agent, event.model].filter(Boolean).join(', '), 'muted'));
    case 'message':
      return entry(
        'agent',
        'It said',
        event.text.length > LONGEST_MARKDOWN ? (
          said(event.text)
        ) : (
          <div>
            <Markdown text={event.text} />
          </div>
        ),
      );
    case 'thought':
      return entry('dot', 'It thought', said(event.text, 'muted'));
    case 'compaction':
      return entry('dot', 'It summarised its work, to make room', said(event.text, 'muted'));
    case 'failure':
      return entry('failed', 'It failed', said(event.message, 'bad'));
    case 'tool_call':
      return entry(
        'tool',
        'It called',
        <ToolCall
          tool={event.tool}
          input={event.input}
          output={result?.output}
          fault={result?.failed ? 'Failed' : undefined}
        />,
      );
    default:
      return null;
  }
}
