import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { formatBytes } from '../../lib/core.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Scroller } from '../../ui/layout/scroller.tsx';
import { DownloadLink } from '../file/download-link.tsx';
import { parseAnsi } from './ansi.ts';
import { LogPager } from './log-pager.tsx';
import { useLog } from './use-log.ts';

/** How near the end a reader must be for the view to stay there as more is printed. */
const NEAR_END_PX = 40;

export function Log({ name, url, isLive }: { name: string; url: string; isLive: boolean }): ReactNode {
  const [start, setStart] = useState<number>();
  const query = useLog(url, start, isLive);
  const text = query.data?.text;
  const spans = useMemo(() => parseAnsi(text ?? ''), [text]);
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
        <DownloadLink name={name} url={url} />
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
                {spans.map(({ text, className }, index) => (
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
