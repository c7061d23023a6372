import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import UPlot from 'uplot';
import { plotOptions } from './plot-options.ts';
import type { Point, Series } from './series.ts';

interface Props {
  series: Series;
  onPoint(index: number | null): void;
  onOpen(point: Point): void;
}

export function Plot({ series, onPoint, onOpen }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const open = useEffectEvent(onOpen);
  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const { points } = series;
    const data: UPlot.AlignedData = [points.map((_, index) => index), points.map(({ value }) => value)];
    const plot = new UPlot(plotOptions(element, series, onPoint), data, element);
    // A touch screen has no hover, so a tap shows a point's value and only a mouse click opens its run.
    plot.over.addEventListener('pointerup', ({ pointerType, button }) => {
      const point = points[plot.cursor.idx ?? -1];
      if (point && pointerType === 'mouse' && button === 0) open(point);
    });

    const redraw = (): void => plot.redraw();
    const sizes = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: element.clientHeight }));
    const themes = new MutationObserver(redraw);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    sizes.observe(element);
    themes.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    scheme.addEventListener('change', redraw);
    return () => {
      sizes.disconnect();
      themes.disconnect();
      scheme.removeEventListener('change', redraw);
      plot.destroy();
    };
  }, [series, onPoint]);
  return <div ref={box} />;
}
