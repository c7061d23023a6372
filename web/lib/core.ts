// This is the only code that the console imports from the server, so that its wording matches the command line's.

export { describeActor } from '../../src/core/access/actor.ts';
export { canonicalJson, describeValue } from '../../src/core/decisions/form/choices.ts';
export { tryParseJson } from '../../src/core/json/json.ts';
export { showItem } from '../../src/core/runs/items.ts';
export { addressOf, shortPath } from '../../src/core/runs/paths.ts';
export { isSideRun } from '../../src/core/runs/purpose.ts';
export { roundedFraction } from '../../src/core/text/numbers.ts';
export { reveal } from '../../src/core/text/reveal.ts';
export { count, formatBytes } from '../../src/core/text/words.ts';
export { formatDuration, relativeTime } from '../../src/core/time/duration.ts';
