import { type ReactNode, useState } from 'react';
import { formatNumber } from '../../../lib/format.ts';
import { ShowMoreButton } from '../../../ui/controls/show-more-button.tsx';
import { OutlineLine } from './outline-line.tsx';
import type { TimeScale } from './time-scale.ts';
import { NOTABLE, type TreeNode } from './tree.ts';

const SHOWN = 30;

interface Props {
  nodes: TreeNode[];
  depth: number;
  scale: TimeScale;
  /** The path of the step that is shown in the panel beside the outline. */
  selected: string;
}

/** A long list shows only its first lines, the lines with a notable status, and the selected step. */
export function Outline({ nodes, depth, scale, selected }: Props): ReactNode {
  const [limit, setLimit] = useState(SHOWN);
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const containsSelected = ({ path }: TreeNode): boolean =>
    selected.startsWith(path) && /^($|[/[])/.test(selected.slice(path.length));
  const notable = new Set(nodes.filter(({ status }) => NOTABLE.includes(status)).slice(0, limit));
  const shown = nodes.filter((node, index) => index < limit || notable.has(node) || containsSelected(node));
  const left = nodes.length - shown.length;
  return (
    <>
      <ul>
        {shown.map((node) => {
          const { path, kind, children } = node;
          const isOpen = toggled[path] ?? (kind !== 'round' || notable.has(node) || containsSelected(node));
          const toggle = (): void => setToggled({ ...toggled, [path]: !isOpen });
          return (
            <li key={path}>
              <OutlineLine {...{ node, depth, scale, isOpen, toggle }} isSelected={path === selected} />
              {isOpen && children.length > 0 && (
                <Outline nodes={children} depth={depth + 1} scale={scale} selected={selected} />
              )}
            </li>
          );
        })}
      </ul>
      <ShowMoreButton onClick={left > 0 ? () => setLimit(limit * 3) : undefined}>
        Show more ({formatNumber(left)} left)
      </ShowMoreButton>
    </>
  );
}
