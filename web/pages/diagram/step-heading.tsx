import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { OutlineStep } from '../../api/types.ts';
import { addressOf, reveal } from '../../lib/core.ts';
import { firstLine, formatNumber } from '../../lib/format.ts';
import { useParams } from '../../lib/use-params.ts';
import { Icon } from '../../ui/icon.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import type { Drawing } from './flow.tsx';
import type { Passage } from './run-path.ts';
import { captionOf } from './wording.ts';

interface Props {
  step: OutlineStep;
  passage: Passage | undefined;
  drawing: Drawing;
}

/** A step's name and kind. On a run it also has its status, and links to its evidence. */
export function StepHeading({ step, passage, drawing: { path, selected } }: Props): ReactNode {
  const { href } = useParams();
  const { id, address, kind, loop, description, has_lock, continues_on_error } = step;
  const notes = [captionOf(step), has_lock && 'takes a lock', continues_on_error && 'goes on if it fails'];
  const statuses = [...(passage?.statuses ?? [])];
  const isRepeated = statuses.length > 1 || statuses.some(([, times]) => times > 1);
  const content = (
    <>
      <Icon name={loop ? 'loop' : kind} />
      <span className="lines">
        <strong>{id}</strong>
        <small>{reveal(notes.filter(Boolean).join(' · '))}</small>
        {description && !path && <small>{reveal(firstLine(description))}</small>}
        {isRepeated && (
          <small>{statuses.map(([status, times]) => `${formatNumber(times)} ${status}`).join(', ')}</small>
        )}
      </span>
      {path && <StatusIndicator as="icon" status={passage?.visit.status ?? 'pending'} />}
    </>
  );
  if (!passage)
    return (
      <div className="flow-heading" data-address={address}>
        {content}
      </div>
    );
  return (
    <Link
      className="flow-heading"
      data-address={address}
      href={href({ step: passage.visit.path, attempt: null, tab: null, file: null })}
      replace
      aria-current={addressOf(selected?.path ?? '') === address}
    >
      {content}
    </Link>
  );
}
