import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';

const LANE_WIDTH = 8;
const FIRST_LANE = 14;
/** The margin of the diagram has room for this many. Further arrows share the last lane. */
const LANES = 4;

interface Arrow {
  line: string;
  isTaken: boolean;
}

/** Draws an arrow from each jump in the diagram around it to its target, in the right-hand margin. */
export function JumpArrows(): ReactNode {
  const svg = useRef<SVGSVGElement>(null);
  const [arrows, setArrows] = useState<Arrow[]>([]);
  useLayoutEffect(() => {
    const diagram = svg.current?.parentElement as HTMLElement;
    const draw = (): void => setArrows(measureArrows(diagram));
    const sizes = new ResizeObserver(draw);
    const choices = new MutationObserver(draw);
    sizes.observe(diagram);
    choices.observe(diagram, { subtree: true, attributeFilter: ['data-taken', 'data-jump'] });
    return () => {
      sizes.disconnect();
      choices.disconnect();
    };
  }, []);
  return (
    <svg ref={svg} className="jump-arrows" aria-hidden="true">
      {arrows.map(({ line, isTaken }, index) => (
        <path key={index} d={line} className={isTaken ? 'taken' : undefined} />
      ))}
    </svg>
  );
}

function measureArrows(diagram: HTMLElement): Arrow[] {
  const origin = diagram.getBoundingClientRect();
  const rightOf = (element: Element): { x: number; y: number } => {
    const { right, top, height } = element.getBoundingClientRect();
    return { x: right - origin.left, y: top + height / 2 - origin.top };
  };
  const margin = rightOf(diagram.firstElementChild as Element).x;
  const jumps = [...diagram.querySelectorAll<HTMLElement>('[data-jump]')].flatMap((source) => {
    const target = diagram.querySelector(`[data-address="${CSS.escape(source.dataset.jump ?? '')}"]`);
    if (!target) return [];
    const [from, to] = [rightOf(source), rightOf(target)];
    const span = { top: Math.min(from.y, to.y), bottom: Math.max(from.y, to.y) };
    return { from, to, ...span, isTaken: source.dataset.taken === 'true', lane: -1 };
  });
  // Short jumps take the inner lanes, so that a jump inside another does not cross it.
  jumps.sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  return jumps.map((jump) => {
    const { from, to, top, bottom, isTaken } = jump;
    const beside = jumps.filter((other) => other.top <= bottom && other.bottom >= top);
    jump.lane = Math.min(LANES - 1, Math.max(...beside.map(({ lane }) => lane)) + 1);
    const x = margin + FIRST_LANE + jump.lane * LANE_WIDTH;
    return { line: `M${from.x} ${from.y}H${x}V${to.y}H${to.x + 2}m5-4-5 4 5 4`, isTaken };
  });
}
