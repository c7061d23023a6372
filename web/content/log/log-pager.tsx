import type { ReactNode } from 'react';
import type { Slice } from '../../api/bytes.ts';
import { formatNumber } from '../../lib/format.ts';
import { WINDOW_BYTES } from './use-log.ts';

type Move = [start: number | undefined, edge: 'top' | 'bottom'];

export function LogPager({ slice: { start, end, size }, move }: { slice: Slice; move(...to: Move): void }): ReactNode {
  const moves: [label: string, isPossible: boolean, Move][] = [
    ['Start', start > 0, [0, 'top']],
    ['Earlier', start > 0, [Math.max(0, start - WINDOW_BYTES), 'bottom']],
    ['Later', end < size, [end, 'top']],
    ['End', end < size, [undefined, 'bottom']],
  ];
  return (
    <div className="file-foot">
      <small>
        Bytes {formatNumber(start + 1)} to {formatNumber(end)} of {formatNumber(size)}
      </small>
      <div className="actions">
        {moves.map(([label, isPossible, to]) => (
          <button
            key={label}
            type="button"
            className="button small"
            aria-disabled={!isPossible}
            onClick={() => isPossible && move(...to)}
          >
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}
