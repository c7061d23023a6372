// The only code that the console takes from the server's source, so that it words things as the command line does.

export { describeActor } from '../../src/core/access/actor.ts';
export { shortPath } from '../../src/core/runs/paths.ts';
export { isSideRun } from '../../src/core/runs/purpose.ts';
export { reveal } from '../../src/core/text/reveal.ts';
export { count, formatBytes } from '../../src/core/text/words.ts';
export { formatDuration, relativeTime } from '../../src/core/time/duration.ts';
