import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe } from 'vitest';
import { needs } from './needs.ts';
import { CLI, REPOSITORY, type TestProject } from './project.ts';
import { canMount } from './sandbox.ts';

const NOBODY = 65534;
const IS_ROOT = process.getuid() === 0;

/** Has a project's commands run as a user. `prefix` is a command that starts them, such as `unshare`. */
type AsUser = (p: TestProject, prefix?: string[]) => TestProject;

/**
 * Runs some tests as root and as an ordinary user, for whom bubblewrap works in different ways. Where the tests are not
 * run by root, a user namespace stands in for it.
 */
export function forEachUser(define: (asUser: AsUser, user: 'root' | 'an ordinary user') => void) {
  describe.each(['root', 'an ordinary user'] as const)('as %s', (user) => {
    let copy: ReturnType<typeof copyForNobody> | undefined;
    afterAll(() => copy && rmSync(copy.folder, { recursive: true }));
    if (user === 'root' && !IS_ROOT)
      beforeEach((context) => needs(context, canMount(), 'unshare, with user namespaces'));

    define((p, prefix = []) => {
      if ((user === 'root') === IS_ROOT && prefix.length === 0) return p;
      p.commandLine = () => {
        let command = [...(user === 'root' && !IS_ROOT ? ['unshare', '-Ur'] : []), process.execPath, CLI];
        if (user !== 'root' && IS_ROOT) {
          copy ??= copyForNobody();
          p.completeSettings();
          giveAway(p.scratch);
          command = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', ...copy.command];
        }
        return [...prefix, ...command];
      };
      return p;
    }, user);
  });
}

function giveAway(path: string) {
  execFileSync('chown', ['-hR', `--from=0`, `${NOBODY}:${NOBODY}`, path]);
}

/** The checkout, and Node, may be where no other user can read them. */
function copyForNobody() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-package-')));
  chmodSync(folder, 0o755);
  const sqlite = ['package.json', 'lib', 'build/Release/better_sqlite3.node'].map(
    (part) => `node_modules/better-sqlite3/${part}`,
  );
  for (const part of ['bin', 'dist', 'package.json', 'node_modules/re2js', ...sqlite])
    cpSync(realpathSync(join(REPOSITORY, part)), join(folder, part), { recursive: true });
  const isReachable = spawnSync(process.execPath, ['-v'], { uid: NOBODY, gid: NOBODY }).status === 0;
  const node = isReachable ? process.execPath : join(folder, 'node');
  if (!isReachable) cpSync(process.execPath, node);
  return { folder, command: [node, join(folder, 'bin', 'countersign.cjs')] };
}
