import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { alternate, bareLoop, CLI, node, project, ratio, runOf, scaled, trueSteps } from './support.mjs';

const STEPS = scaled(200);
const SETTINGS = { sandbox: 'required' };

/** Sandboxed script steps, against a loop that does nothing but make the same call to bubblewrap. It needs Linux. */
export default function sandbox() {
  const [ours, bare] = alternate([runOf(trueSteps(STEPS), SETTINGS), bareLoop(STEPS, recordBubblewrapCall())], 5);
  return [ratio(`${STEPS} sandboxed steps against a bare loop of the same bubblewrap calls`, ours, bare, 1.5)];
}

/**
 * Returns the command line that starts a real step, as noted by a wrapper on the PATH. The run removes some of the
 * folders that the call mounts, so the wrapper also copies the project, and the copy is put back afterwards.
 */
function recordBubblewrapCall() {
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  const root = project({ 'countersign.yaml': SETTINGS, 'workflows/main/workflow.yaml': trueSteps(1) });
  const wrapper = project({
    bwrap: `#!/bin/sh
      printf '%s\\0' "$@" > "$0.args"
      cp -a '${root}/.' "$0.project"
      exec '${bwrap}' "$@"`,
  });
  chmodSync(join(wrapper, 'bwrap'), 0o755);
  node([CLI, 'run', 'main'], root, { PATH: `${wrapper}:${process.env.PATH}` });
  execFileSync('cp', ['-af', `${wrapper}/bwrap.project/.`, root]);
  const args = readFileSync(join(wrapper, 'bwrap.args'), 'utf8').split('\0').slice(0, -1);
  if (!args.includes('true')) throw new Error(`The last call to bubblewrap was not the step's: ${args.join(' ')}`);
  return [bwrap, ...args];
}
