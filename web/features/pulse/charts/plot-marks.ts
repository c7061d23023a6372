import type UPlot from 'uplot';
import type { Series } from './series.ts';

const DIAMOND = new Path2D('M0-12l4 4-4 4-4-4Z');
const TRIANGLE = new Path2D('M-4.5-4h9L0 3.5Z');
const CROSS = new Path2D('M-3.5-3.5l7 7M3.5-3.5l-7 7');

/** Draws the reference line, and marks the runs that changed code, opened a finding or had a problem. */
export function drawMarks(plot: UPlot, { points, referenceLine }: Series, colour: (token: string) => string): void {
  const { ctx, bbox } = plot;
  const [width, height] = [bbox.width / devicePixelRatio, bbox.height / devicePixelRatio];
  const at = (x: number, y: number, token: string, draw: () => void): void => {
    ctx.save();
    ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, bbox.left, bbox.top);
    ctx.translate(x, y);
    ctx.strokeStyle = colour(token);
    ctx.fillStyle = ctx.strokeStyle;
    draw();
    ctx.restore();
  };
  const dashedLine = (x: number, y: number): void => {
    ctx.lineWidth = 1;
    ctx.setLineDash([3, 3]);
    ctx.stroke(new Path2D(`M0 0L${x} ${y}`));
  };
  const flag = (shape: Path2D) => (): void => {
    dashedLine(0, height);
    ctx.fill(shape);
  };
  const cross = (): void => {
    ctx.lineWidth = 2;
    ctx.stroke(CROSS);
  };

  if (referenceLine) at(0, plot.valToPos(referenceLine.value, 'y'), 'good', () => dashedLine(width, 0));
  points.forEach(({ value, problem, codeChanged, findings }, index) => {
    const x = plot.valToPos(index, 'x');
    if (codeChanged?.length) at(x, 0, 'muted', flag(DIAMOND));
    if (findings?.length) at(x, 0, 'warn', flag(TRIANGLE));
    if (problem) at(x, plot.valToPos(value ?? 0, 'y'), 'bad', cross);
  });
}
