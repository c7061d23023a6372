// Most of what a test takes is Node starting, thousands of times over in a pass.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { TEST_NODE_SNAPSHOT } = process.env;

const flagsFor = (snapshot) => (snapshot ? ['--snapshot-blob', snapshot] : []);
const warmUp = (snapshot) => spawnSync(process.execPath, [...flagsFor(snapshot), 'scripts/warm-up.cjs']);

/** What to give Node ahead of the command line's own file. */
export const QUICK_START = flagsFor(TEST_NODE_SNAPSHOT);

/**
 * Saves the command line's bytecode for this Node. One that was built without a start-up snapshot, as conda-forge's
 * is, takes four times as long to start, so it is given an empty one in `folder`. Returns what undoes that.
 */
export function quickenStarts(folder) {
  const [script, snapshot] = ['empty.cjs', 'snapshot.blob'].map((name) => join(folder, name));
  writeFileSync(script, '');
  const isGivenOne =
    !process.config.variables.node_use_node_snapshot &&
    spawnSync(process.execPath, [...flagsFor(snapshot), '--build-snapshot', script]).status === 0;
  if (isGivenOne) process.env.TEST_NODE_SNAPSHOT = snapshot;
  warmUp(process.env.TEST_NODE_SNAPSHOT);
  // V8 takes bytecode only under the snapshot that it was made with.
  return () => isGivenOne && warmUp();
}
