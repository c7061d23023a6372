// All that an attempt needs only in a sandbox, so that it is loaded in one piece.
export { trackWrites } from '../agent-writes/track.ts';
export { unapprovedWrites } from '../agent-writes/unapproved.ts';
export { confine } from '../confinement/confine.ts';
