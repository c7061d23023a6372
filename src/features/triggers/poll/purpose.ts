import type { Purpose } from '../../../runtime/purposes/purpose.ts';

/** A poll's script may write only its own workflow's state, where it can keep a cursor. */
export const POLL_PURPOSE: Purpose = {
  place: ({ runtime, state }) => ({ writable: [runtime.project.stateDir(state.workflow.name)] }),
  turn() {
    throw new Error('A poll has no agent step.');
  },
};
