// The git repository that the chaos run checks out and pushes to.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { project } from '../support.mjs';

export const REMOTE = 'remote.git';

/** Gives a home folder that has a git identity. */
export function makeHome() {
  return project({ '.gitconfig': '[user]\nname = Chaos\nemail = chaos@example.com\n' });
}

function git(home, cwd, ...args) {
  return execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' }).trim();
}

/** Gives a project a remote with one commit. It is inside the project because root's sandbox hides the rest of /dev/shm. */
export function addRemote(root, home) {
  const seed = project({ note: 'first\n' });
  git(home, seed, 'init', '-q', '-b', 'main');
  git(home, seed, 'add', 'note');
  git(home, seed, 'commit', '-q', '-m', 'Start');
  git(home, seed, 'clone', '-q', '--bare', '.', join(root, REMOTE));
}

/** Each branch that was pushed, with the decision that its commit names and the lines that it adds to `main`. */
export function pushesTo(root, home) {
  const inRemote = (...args) => git(home, join(root, REMOTE), ...args);
  const branches = inRemote('for-each-ref', '--format=%(refname:short)', 'refs/heads/r-*').split('\n').filter(Boolean);
  return branches.map((branch) => {
    const log = inRemote('log', '--patch', `main..${branch}`);
    return { branch, decision: /Countersign-Decision: (\S+)/.exec(log)?.[1], added: addedLines(log) };
  });
}

export function addedLines(diff) {
  return diff.match(/^\+(?!\+\+ ).*/gm)?.join('\n');
}
