import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count, reveal } from '../../../lib/core.ts';
import { formatNumber } from '../../../lib/format.ts';
import { useParams } from '../../../lib/use-params.ts';
import { Icon } from '../../../ui/icon.tsx';
import { StatusIndicator } from '../../../ui/status/status-indicator.tsx';
import { styleOf } from '../../../ui/status/status-styles.ts';
import { Elapsed } from '../../../ui/text/elapsed.tsx';
import type { TimeScale } from './time-scale.ts';
import type { TreeNode } from './tree.ts';

interface Props {
  node: TreeNode;
  depth: number;
  scale: TimeScale;
  isSelected: boolean;
  isOpen: boolean;
  toggle(): void;
}

export function OutlineLine({ node, depth, scale, isSelected, isOpen, toggle }: Props): ReactNode {
  const { href } = useParams();
  const { path, label, kind, status, step, children } = node;
  const steps = step ? [step] : children.flatMap((child) => child.step ?? []);
  const spans = steps.flatMap<{ started_at: string; finished_at: string | null; status: string }>((each) =>
    each.status === 'skipped' ? [] : each.history.length > 0 ? each.history : each,
  );
  const [first, last] = [steps[0], steps.at(-1)];
  // A retry reopens the step of an item that failed, or starts the next one, long after the step before it ended.
  const idleMs = steps.reduce((sum, each, index) => {
    const gapMs = Date.parse(each.started_at) - Date.parse(steps[index - 1]?.finished_at ?? each.started_at);
    return sum + each.idle_ms + gapMs;
  }, 0);
  const line = (
    <>
      <span className="outline-name" style={{ paddingInlineStart: `${depth * 0.875}rem` }}>
        <StatusIndicator as="icon" status={status} />
        <span className="truncate" title={label}>
          {reveal(label)}
        </span>
        {kind !== 'round' && kind !== 'run' && <Icon name={kind} />}
        {step && step.attempts > 1 && <span className="count">{step.attempts} attempts</span>}
        {kind === 'loop' && step && <span className="count">{describeProgress(children.length, step.item_count)}</span>}
        {children.length > 0 && <Icon name="chevron" />}
      </span>
      <span className={`track track-${kind}`}>
        {spans.map((span, index) => {
          const [start, end] = scale(span);
          const style = { left: `${start * 100}%`, width: `${(end - start) * 100}%` };
          return <span key={index} className={styleOf(span.status).tone} style={style} />;
        })}
      </span>
      <small>
        {first && last && spans[0] && <Elapsed from={first.started_at} to={last.finished_at} idleMs={idleMs} />}
      </small>
    </>
  );
  if (children.length > 0)
    return (
      <button type="button" className="outline-line disclosure" aria-expanded={isOpen} onClick={toggle}>
        {line}
      </button>
    );
  if (!step) return <div className="outline-line muted">{line}</div>;
  return (
    <Link
      className="outline-line"
      href={href({ step: path, attempt: null, tab: null, file: null })}
      replace
      aria-current={isSelected}
    >
      {line}
    </Link>
  );
}

function describeProgress(begun: number, items: number | null): string {
  if (items === null) return count(begun, 'round');
  return begun < items ? `${formatNumber(begun)} of ${formatNumber(items)}` : count(items, 'item');
}
