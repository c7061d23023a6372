// Replays real feeds with planted faults, and prints the tallies for the feeds and faults that were tuned on and held out.
import { HELD_OUT_FAULTS, TUNED_FAULTS } from './real-feeds/faults.mjs';
import { collectedFeeds, cutFeeds, heldOutFeeds } from './real-feeds/feeds.mjs';
import { replay } from './real-feeds/replay.mjs';

const [outsideData, vegaData, heldOutData] = process.argv.slice(2);
const feeds = [
  ...collectedFeeds(outsideData),
  ...(vegaData ? cutFeeds(vegaData) : []),
  ...(heldOutData ? heldOutFeeds(heldOutData) : []),
];
const results = feeds.map((feed) => {
  const { runs, planted, falseAlarms, missedChanges } = replay(feed, { ...TUNED_FAULTS, ...HELD_OUT_FAULTS });
  return {
    isHeldOut: feed.isHeldOut === true,
    runs,
    missedChanges,
    falseAlarms: falseAlarms.map(({ label }) => `${feed.name} ${label.slice(0, 10)}`),
    planted: planted.map(({ kind, opened }) => ({ isHeldOut: kind in HELD_OUT_FAULTS, isCaught: opened.length > 0 })),
  };
});
console.log(JSON.stringify(results));
