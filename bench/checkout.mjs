import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { alternate, CLI, node, project, ratio, scaled } from './support.mjs';

const FILES = scaled(10_000);

/** A `checkout` step whose remote has been fetched before, against `git worktree add` in that same repository. */
export default function checkout() {
  const source = repository();
  // The gate is never reached. It makes the step record the base of a review, as it does in real use.
  const steps = [{ id: 'repo', checkout: source }, { stop: 'succeeded' }, { checkpoint: 'Merge?', reviews: ['repo'] }];
  const root = project({ 'workflows/main/workflow.yaml': { steps } });
  const step = () => {
    const [{ started_at, finished_at }] = JSON.parse(node([CLI, 'run', 'main', '--json'], root).stdout).steps;
    return { ms: Date.parse(finished_at) - Date.parse(started_at) };
  };
  const worktree = () => {
    const folder = join(project({}), 'tree');
    const began = performance.now();
    git(source, 'worktree', 'add', '--detach', folder);
    const ms = performance.now() - began;
    // A run that succeeds removes its tree, so this side does too, and both leave the disk in the same state.
    git(source, 'worktree', 'remove', folder);
    return { ms };
  };
  const [ours, bare] = alternate([step, worktree], 5);
  return [ratio(`A second checkout of ${FILES} files against git worktree add`, ours, bare, 1.5)];
}

/** Files of about 3 KB, 20 to a folder, in one pack. */
function repository() {
  const textOf = (file) =>
    Array.from({ length: 80 }, (_, line) => `export const value${line} = ${file * 7919 + line ** 3};\n`).join('');
  const files = Array.from({ length: FILES }, (_, file) => [`src/${Math.floor(file / 20)}/${file}.js`, textOf(file)]);
  const folder = project(Object.fromEntries(files));
  git(folder, 'init');
  git(folder, 'add', '--all');
  git(
    folder,
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@localhost',
    '-c',
    'gc.auto=0',
    'commit',
    '--quiet',
    '-m',
    'Files',
  );
  git(folder, 'repack', '-ad');
  return folder;
}

function git(cwd, ...args) {
  execFileSync('git', args, { cwd, stdio: 'ignore' });
}
