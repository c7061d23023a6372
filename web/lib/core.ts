// This is the only code that the console imports from the server, so that its wording matches the command line's.

export { describeActor } from '../../src/core/access/actor.ts';
export { SESSION_KEY, SIGN_IN_PARAMETER } from '../../src/core/access/session-key.ts';
export { describeValue } from '../../src/core/decisions/form/choices.ts';
export { canonicalJson, tryParseJson } from '../../src/core/json/json.ts';
export { labelsOf, MIN_LISTED_FILES, summarizeChanges } from '../../src/core/review/changed-file.ts';
export { linesOf, placeOfComment } from '../../src/core/review/comments.ts';
export { diffLines, withoutFileHeader } from '../../src/core/review/diff-lines.ts';
export { decodeEntities, resolveImage } from '../../src/core/review/markdown.ts';
export { NO_DIFF, RAN_ON, sinceTitle } from '../../src/core/review/wording.ts';
export { showItem } from '../../src/core/runs/items.ts';
export { addressOf, shortPath } from '../../src/core/runs/paths.ts';
export { isSideRun } from '../../src/core/runs/purpose.ts';
export { roundedFraction } from '../../src/core/text/numbers.ts';
export { previewText } from '../../src/core/text/preview.ts';
export { reveal } from '../../src/core/text/reveal.ts';
export { count, formatBytes } from '../../src/core/text/words.ts';
export { formatDuration, relativeTime } from '../../src/core/time/duration.ts';
