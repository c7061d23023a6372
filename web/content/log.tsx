import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { withQuery } from '../api/client.ts';
import { formatBytes } from '../lib/core.ts';
import { Icon } from '../ui/icon.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Scroller } from '../ui/scroller.tsx';
import { paintAnsi } from './ansi.ts';
import { LogPager } from './log-pager.tsx';
import { useLog } from './use-log.ts';

/** How near the end a reader must be for the view to stay there as more is printed. */
const NEAR_END_PX = 40;

export function Log({ name, url, isLive }: { name: string; url: string; isLive: boolean }): ReactNode {
  const [start, setStart] = useState<number>();
  const query = useLog(url, start, isLive);
  const text = query.data?.text;
  const painted = useMemo(() => paintAnsi(text ?? ''), [text]);
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (text && isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);

  const move = (to: number | undefined, edge: 'top' | 'bottom'): void => {
    isAtEnd.current = edge === 'bottom';
    box.current?.scrollTo(0, isAtEnd.current ? box.current.scrollHeight : 0);
    setStart(to);
  };
  return (
    <div className="file">
      <div className="file-name">
        <Icon name="run" />
        <code>{name}</code>
        <small>{query.data && formatBytes(query.data.size)}</small>
      </div>
      <div className="file-tools">
        <a className="icon-button" href={withQuery(url, { download: true })} aria-label={`Download ${name}`} download>
          <Icon name="download" />
        </a>
      </div>
      <Loaded query={query}>
        {(slice) => (
          <>
            <Scroller
              ref={box}
              className="log"
              role="group"
              aria-label={name}
              onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
                isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
              }}
            >
              <pre className="code">
                {slice.size === 0 && <span className="muted">Nothing has been printed.</span>}
                {painted.map(({ text, className }, index) => (
                  <span key={index} className={className}>
                    {text}
                  </span>
                ))}
              </pre>
            </Scroller>
            {slice.end - slice.start < slice.size && <LogPager slice={slice} move={move} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
