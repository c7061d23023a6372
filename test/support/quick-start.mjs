// Most of what a test takes is Node starting, thousands of times over in a pass.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { TEST_NODE_SNAPSHOT } = process.env;

const flagsFor = (snapshot) => (snapshot ? ['--snapshot-blob', snapshot] : []);

/** What to give Node ahead of the command line's own file. */
export const QUICK_START = flagsFor(TEST_NODE_SNAPSHOT);

/**
 * A Node that was built without a start-up snapshot, as conda-forge's is, takes four times as long to start. This
 * gives it an empty one, in `folder`, and returns the flags that use it.
 */
export function quickenStarts(folder) {
  const [script, snapshot] = ['empty.cjs', 'snapshot.blob'].map((name) => join(folder, name));
  writeFileSync(script, '');
  const isGivenOne =
    !process.config.variables.node_use_node_snapshot &&
    spawnSync(process.execPath, [...flagsFor(snapshot), '--build-snapshot', script]).status === 0;
  if (isGivenOne) process.env.TEST_NODE_SNAPSHOT = snapshot;
  return flagsFor(isGivenOne && snapshot);
}
