import type { ReactNode } from 'react';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5';

/** SVG paths, drawn as strokes on a 16 by 16 grid. */
const PATHS = {
  agent: 'M7 2.5 8.3 6.7 12.5 8 8.3 9.3 7 13.5 5.7 9.3 1.5 8 5.7 6.7ZM12.75 1.75v3M11.25 3.25h3',
  blocked: `${RING}M5 8h6`,
  cancelled: `${RING}M3.7 12.3l8.6-8.6`,
  check: 'm3 8.5 3.25 3.25L13 4.75',
  wait: 'M4 2h8M4 14h8M5 2v2.5L8 8l3-3.5V2M5 14v-2.5L8 8l3 3.5V14',
  checkout:
    'M4.5 2v8.5m0 0a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5M11.5 6a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5c0 3-7 1.5-7 4.5',
  checkpoint: 'm3 10.5.6-2.6 6-6 2.25 2.25-6 6ZM2.5 14h11',
  chevron: 'm6 3.5 4.5 4.5L6 12.5',
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  close: 'm4 4 8 8M12 4l-8 8',
  dark: 'M13.5 9.5A5.75 5.75 0 0 1 6.5 2.5a5.75 5.75 0 1 0 7 7',
  dot: 'M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M8 7.5v1',
  download: 'M8 2v8M4.75 7 8 10.25 11.25 7M2.5 13.5h11',
  failed: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  file: 'M9 1.75H3.5v12.5h9v-9ZM9 1.75v3.5h3.5',
  goto: 'M6 2.5 2.5 6 6 9.5M2.5 6h7.25a3.75 3.75 0 0 1 0 7.5H7',
  group: 'M8 2 2 5.25 8 8.5l6-3.25ZM2 10l6 3.25L14 10',
  home: 'M2.5 7 8 2.25 13.5 7v6.75h-3.75v-4h-3.5v4H2.5Z',
  info: `${RING}M8 7.5V11M8 5v.1`,
  ladder: 'M1.75 13.5h4V9.75h4.25V6h4.25V2.5',
  leave: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
  light:
    'M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5M8 1.25v1.25M8 13.5v1.25M1.25 8H2.5M13.5 8h1.25M3.2 3.2l.9.9M11.9 11.9l.9.9M3.2 12.8l.9-.9M11.9 4.1l.9-.9',
  loop: 'M13.5 8a5.5 5.5 0 1 1-1.9-4.15M12.25 1.5v3h-3',
  open: `${RING}M8 6.75a1.25 1.25 0 1 0 0 2.5 1.25 1.25 0 0 0 0-2.5`,
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  pending: RING,
  person: 'M8 2.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5M2.75 14a5.4 5.4 0 0 1 10.5 0',
  play: 'M4.5 2.75v10.5L13 8Z',
  pulse: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3',
  run: 'm3 4.5 3.5 3.5L3 11.5M8.5 12h4.5',
  running: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5M10.5 10.5 14 14',
  spend: 'M3 13.5v-5M8 13.5v-11M13 13.5v-8',
  lock: 'M3.5 7h9v6.5h-9ZM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  set: 'M3.5 6h9M3.5 10h9',
  skipped: `${RING}M5 8h5.5M8.5 5.75 10.75 8 8.5 10.25`,
  stop: 'M4 4h8v8H4Z',
  stopped: `${RING}M6.25 6.25h3.5v3.5h-3.5Z`,
  succeeded: `${RING}M5.25 8.25l1.9 1.9 3.6-4`,
  system: `${RING}v12.5M8 4.5l2.75-2M8 8l5-3.5M8 11.5l6-4`,
  tool: 'M13.75 4.5a3.5 3.5 0 0 1-4.9 3.9L4.4 13.4a1.3 1.3 0 0 1-1.8-1.8l5-4.45a3.5 3.5 0 0 1 3.9-4.9L9.5 4.5l2 2Z',
  waiting: `${RING}M6.5 5.75v4.5M9.5 5.75v4.5`,
  warning: 'M8 2 1.5 13.5h13ZM8 6.5v3M8 11.5v.1',
  workflow: 'M2 2h5v4.5H2ZM9 9.5h5V14H9ZM4.5 6.5v5.25H9',
};

export type IconName = keyof typeof PATHS;

/** An icon is hidden from screen readers, so the text beside it or its parent's label must carry the meaning. */
export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
