import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../../api/client.ts';
import type { ShownDecision } from '../../../api/types.ts';
import { ChangedFiles } from '../../../content/diff/changed-files.tsx';
import { NO_DIFF, reveal, sinceTitle } from '../../../lib/core.ts';
import { links } from '../../../lib/links.ts';
import { Card } from '../../../ui/layout/card.tsx';
import { Time } from '../../../ui/text/time.tsx';
import { CommentList } from './comment-list.tsx';

/** When a gate asks again: what was said before, and what has changed since. The whole content follows it. */
export function EarlierRounds({ decision: { id, earlier_answers, since } }: { decision: ShownDecision }): ReactNode {
  if (!since && earlier_answers.length === 0) return null;
  const link = since && (
    <Link href={links.decision(since.decision)} className="earlier-link">
      Open that version
    </Link>
  );
  return (
    <Card title={since ? sinceTitle(since.seen_by_caller) : 'Earlier answers'} aside={link}>
      <ul>
        {earlier_answers.map(({ decision, label, by, at, note, comments }, index) => (
          <li key={index} className="earlier-answer">
            <p>
              <b>{reveal(by.name)}</b> chose <Link href={links.decision(decision)}>“{reveal(label)}”</Link>{' '}
              <small>
                <Time at={at} />
              </small>
            </p>
            {note && <blockquote className="pre-wrap">{reveal(note)}</blockquote>}
            <CommentList comments={comments} />
          </li>
        ))}
      </ul>
      {since?.items.map(({ name, difference, diff }, item) => (
        <Fragment key={item}>
          {since.items.length > 1 && <h3 className="earlier-item">{reveal(name)}</h3>}
          {difference !== 'changed' && <p className="padded muted">{NO_DIFF[difference]}</p>}
          {diff && (
            <ChangedFiles
              key={since.decision}
              diff={diff}
              url={path`/api/decisions/${id}/content/${item}/since/${since.decision}`}
            />
          )}
        </Fragment>
      ))}
    </Card>
  );
}
