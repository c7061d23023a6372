// Replays a feed through Pulse's own profiler and review, a day a run, with no process or store.
import { profileFile } from '../../../src/features/pulse/profile/profile-file.ts';
import { keyOf } from '../../../src/features/pulse/review/baseline.ts';
import { review } from '../../../src/features/pulse/review/review.ts';
import { DAY_MS } from '../feeds.mjs';
import { observation } from '../pulse-observation.mjs';
import { recordsIn, textOf } from './feeds.mjs';

/** The runs in which faults are planted, each in a copy of the history. */
const PLANTED_AT = [30, 70];

function profileOf(name, text) {
  const source = Buffer.from(text);
  return profileFile({ name, source, bytes: source.length, hash: '' }, String);
}

/** The feed is fetched by one step that declares nothing. Only a finding that opens as `high` counts. */
export function replay(feed, faults) {
  const result = { runs: feed.versions.length, falseAlarms: [], missedChanges: [], planted: [] };
  const name = `out/feed.${feed.format}`;
  let state = { baselines: new Map(), open: new Set() };
  const run = (day, text) => {
    const sources = [{ side: 'output', name, profile: profileOf(name, text) }];
    const seen = observation({ run: `${day}`, at: day * DAY_MS, sources });
    const { baselines, detections } = review([seen], { baselines: state.baselines, findings: [], hasStep: () => true });
    const opened = detections.filter((found) => found.severity === 'high' && !state.open.has(keyOf(found)));
    return { opened, baselines, open: new Set(detections.map(keyOf)) };
  };

  for (const [day, [label, text]] of feed.versions.entries()) {
    for (const [kind, faulty] of PLANTED_AT.includes(day) ? plantedIn(feed, day, faults) : [])
      result.planted.push({ kind, feed: feed.name, opened: run(day, faulty).opened });
    state = run(day, text);
    const [opened] = state.opened;
    if (feed.changes?.includes(label)) result.missedChanges.push(...(opened ? [] : [`${feed.name} ${label}`]));
    else if (opened && !feed.doubtful?.includes(label))
      result.falseAlarms.push({ feed: feed.name, label, day, opened });
  }
  return result;
}

/** Gives the text that each fault makes of one version. A fault that changes nothing there is left out. */
function plantedIn(feed, day, faults) {
  const text = (ago) => feed.versions[day - ago][1];
  const earlier = { format: feed.format, text, records: (ago) => recordsIn(feed, text(ago)) };
  const records = earlier.records(0);
  const unchanged = textOf(feed, records, text(0));
  return Object.entries(faults).flatMap(([kind, fault]) => {
    const changed = fault(records, feed.columns ?? {}, earlier);
    if (!changed?.length) return [];
    const faulty = typeof changed === 'string' ? changed : textOf(feed, changed, text(0));
    return faulty === unchanged || faulty === text(0) ? [] : [[kind, faulty]];
  });
}
