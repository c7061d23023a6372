import { type ReactNode, useState } from 'react';
import { formatNumber } from '../../lib/format.ts';
import { More } from '../../ui/more.tsx';
import { OutlineLine } from './outline-line.tsx';
import type { TimeScale } from './time-scale.ts';
import { type Branch, NOTABLE } from './tree.ts';

const SHOWN = 30;

interface Props {
  branches: Branch[];
  depth: number;
  scale: TimeScale;
  /** The path of the step that is shown beside it. */
  chosen: string;
}

/** Of a long list it shows the start, and whatever is at work, at fault or chosen. */
export function Outline({ branches, depth, scale, chosen }: Props): ReactNode {
  const [limit, setLimit] = useState(SHOWN);
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const holdsChosen = ({ path }: Branch): boolean =>
    chosen.startsWith(path) && /^($|[/[])/.test(chosen.slice(path.length));
  const notable = new Set(branches.filter(({ status }) => NOTABLE.includes(status)).slice(0, limit));
  const shown = branches.filter((branch, index) => index < limit || notable.has(branch) || holdsChosen(branch));
  const left = branches.length - shown.length;
  return (
    <>
      <ul>
        {shown.map((branch) => {
          const { path, kind, children } = branch;
          const isOpen = toggled[path] ?? (kind !== 'round' || notable.has(branch) || holdsChosen(branch));
          const toggle = (): void => setToggled({ ...toggled, [path]: !isOpen });
          return (
            <li key={path}>
              <OutlineLine {...{ branch, depth, scale, isOpen, toggle }} isChosen={path === chosen} />
              {isOpen && children.length > 0 && (
                <Outline branches={children} depth={depth + 1} scale={scale} chosen={chosen} />
              )}
            </li>
          );
        })}
      </ul>
      <More onClick={left > 0 ? () => setLimit(limit * 3) : undefined}>Show more ({formatNumber(left)} left)</More>
    </>
  );
}
