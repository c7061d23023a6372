// The only code that the console takes from the server's source, so that it words things as the command line does.
export { formatDuration, relativeTime } from '../../src/core/duration.ts';
export { describeActor } from '../../src/core/journal/actor.ts';
export { shortPath } from '../../src/core/journal/paths.ts';
export { reveal } from '../../src/core/reveal.ts';
export { count, formatBytes } from '../../src/core/words.ts';
