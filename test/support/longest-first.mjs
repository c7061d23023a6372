import { BaseSequencer } from 'vitest/node';

/** The files that take far longer than their size suggests. */
const LONG =
  /(browser|cluster|chaos|failures|kills|outside|fuzz|demo|random-\w+|real-\w+|interleavings|resume-anywhere|ending-processes|full-disk)\.test\.ts$/;

/**
 * On a fresh clone Vitest has no timings, and starts the smallest files last. A long one among them would then keep
 * the run going while the other cores were idle.
 */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => LONG.test(moduleId);
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}
