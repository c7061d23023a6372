import type { ReactNode } from 'react';
import type { DecisionView } from '../../api/types.ts';
import { useClock } from '../../lib/clock.ts';
import { formatDuration } from '../../lib/core.ts';
import { formatMoment } from '../../lib/format.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Icon } from '../../ui/icon.tsx';
import { optionOf } from './options.ts';

/** Shows what the timer will choose, and when. It renders nothing for a decision that has no timer. */
export function Countdown({ decision, as }: { decision: DecisionView; as: 'badge' | 'notice' }): ReactNode {
  const { deadline } = decision;
  const when = useClock((now) => {
    if (!deadline) return '';
    const seconds = Math.ceil((Date.parse(deadline) - now) / 1000);
    return seconds > 0 ? `in ${formatDuration(seconds * 1000).replace(' ', '\u00a0')}` : 'now';
  });
  const option = optionOf(decision, decision.default);
  if (!option) return null;
  if (as === 'badge')
    return (
      <span className="badge warn">
        <Icon name="clock" />
        <span>{deadline ? `“${option.label}” ${when}` : 'Its timer starts once it is seen'}</span>
      </span>
    );
  const title = deadline ? `The timer chooses “${option.label}” ${when}` : `A timer will choose “${option.label}”`;
  return (
    <Notice tone="warn" icon="clock" title={title}>
      {deadline ? `Unless someone answers by ${formatMoment(deadline)}.` : 'It starts once someone has been told.'}
    </Notice>
  );
}
