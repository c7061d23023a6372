import type UPlot from 'uplot';
import { drawMarks } from './plot-marks.ts';
import type { Series } from './series.ts';

const DAY_MS = 86_400_000;
/** The y-axis maximum for a chart that is all zeros. This value gives the axis whole-number ticks. */
const EMPTY_CHART_MAX = 4;

/** Runs are spaced evenly, so that a burst of them or a long pause hides none. */
export function plotOptions(
  element: HTMLElement,
  series: Series,
  onPoint: (index: number | null) => void,
): UPlot.Options {
  const { points, format, referenceLine } = series;
  // A canvas cannot use a CSS variable, so the variable is resolved through the element's computed style.
  const colour = (token: string): string => {
    element.style.color = `var(--${token})`;
    return getComputedStyle(element).color;
  };
  const times = points.map(({ at }) => Date.parse(at));
  const isLong = (times.at(-1) ?? 0) - (times[0] ?? 0) > 2 * DAY_MS;
  const when = new Intl.DateTimeFormat(undefined, isLong ? { month: 'short', day: 'numeric' } : { timeStyle: 'short' });
  const axis = {
    stroke: () => colour('muted'),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  const rangeOf = (low: number, high: number): UPlot.Range.MinMax => [
    low * 1.1,
    high === low ? EMPTY_CHART_MAX : high * 1.1,
  ];
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [14, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { size: 7 } },
    scales: {
      x: { time: false, range: [-0.5, points.length - 0.5] },
      y: {
        range: (_, min, max) =>
          rangeOf(Math.min(0, min, referenceLine?.value ?? 0), Math.max(0, max, referenceLine?.value ?? 0)),
      },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 70,
        incrs: [1, 2, 5, 10, 20, 50],
        grid: { show: false },
        values: (_, places) => places.map((place) => (times[place] ? when.format(times[place]) : '')),
      },
      {
        ...axis,
        size: (_, labels) => 20 + 6.5 * Math.max(3, ...(labels ?? []).map(({ length }) => length)),
        grid: { stroke: () => colour('line'), width: 1 },
        values: (_, values) => values.map(format),
      },
    ],
    series: [
      {},
      {
        width: 1.5,
        stroke: () => colour('accent'),
        fill: () => colour('accent').replace(')', ', 0.07)'),
        points: { show: true, size: 4, fill: () => colour('accent') },
      },
    ],
    hooks: {
      draw: [(plot) => drawMarks(plot, series, colour)],
      setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)],
    },
  };
}
