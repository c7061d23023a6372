import type { ReactNode } from 'react';
import { FileFrame } from '../../../content/file/file-frame.tsx';
import { RemoteFile } from '../../../content/file/remote-file.tsx';
import { Markdown } from '../../../content/markdown/markdown.tsx';
import { reveal } from '../../../lib/core.ts';
import { ShowMoreButton } from '../../../ui/controls/show-more-button.tsx';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import type { AttemptProps } from './attempt-panel.tsx';
import { TraceEntry } from './trace-entry.tsx';
import { useTrace } from './use-trace.ts';

export function AttemptConversation({ attempt: { status, records }, urlOf }: AttemptProps): ReactNode {
  const isLive = status === 'running';
  const [query, readMore] = useTrace(urlOf('trace'), isLive);
  const prompt = records.find(({ name }) => name === 'prompt.md');
  return (
    <>
      {prompt && (
        <FileFrame name={prompt.name} bytes={prompt.bytes} isMasked={prompt.masked} startsOpen={false}>
          <RemoteFile name={prompt.name} url={urlOf('records/prompt.md')} />
        </FileFrame>
      )}
      <Loaded query={query}>
        {({ events, more, reply }) => {
          const results = new Map(events.flatMap((event) => (event.type === 'tool_result' ? [[event.id, event]] : [])));
          // An agent that traces its reply would otherwise be shown saying it twice.
          const echo = events.findLast((event) => event.type === 'message' && event.text.trim() === reply?.text);
          const entries = events.filter(
            (event) => event !== echo && event.type !== 'tool_result' && event.type !== 'usage',
          );
          if (entries.length === 0 && !reply)
            return <Empty icon="agent" title={isLive ? 'It has said nothing yet' : 'It said nothing'} />;
          return (
            <>
              <Paged items={entries} pageSize={200}>
                {(shown) => (
                  <ul className="conversation">
                    {shown.map((event, index) => (
                      <TraceEntry
                        key={index}
                        event={event}
                        result={event.type === 'tool_call' ? results.get(event.id) : undefined}
                      />
                    ))}
                  </ul>
                )}
              </Paged>
              <ShowMoreButton onClick={more ? readMore : undefined}>Read more of the trace</ShowMoreButton>
              {reply && (
                <div className="reply">
                  <h3>{isLive ? 'Its reply so far' : 'Its reply'}</h3>
                  {reply.truncated ? <p className="pre-wrap">{reveal(reply.text)}</p> : <Markdown text={reply.text} />}
                  {reply.truncated && <small>This is the start of its reply. The rest is under Logs.</small>}
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
