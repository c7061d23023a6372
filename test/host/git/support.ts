import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { hashSinceReview, reviewTree, takeBase } from '../../../src/host/git/index.ts';

const GIT_CONFIG = `[user]
name = test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[uploadpack]
allowFilter = true
`;

/** A folder with a home of its own, and a shell in its `repo`, where `save` commits everything. */
export function scratchRepository(setup: string) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'git-test-')));
  const folder = join(root, 'repo');
  mkdirSync(folder);
  writeFileSync(join(root, '.gitconfig'), GIT_CONFIG);
  vi.stubEnv('HOME', root);
  vi.stubEnv('XDG_CONFIG_HOME', '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  const sh = (script: string) =>
    execFileSync('bash', ['-ec', `save() { git add -A; git commit -qm work --allow-empty "$@"; }\n${script}`], {
      cwd: folder,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  sh(`git init -q\n${setup}`);
  return { root, folder, sh };
}

/** Takes the base of a new repository, or of a folder in it. Each review and check goes through JSON, as a stored one does. */
export async function based(setup: string, under = '') {
  const repository = scratchRepository(setup);
  const place = { folder: join(repository.folder, under), hidden: [] };
  const stored = <T>(value: T): T => JSON.parse(JSON.stringify(value));
  const base = stored(await takeBase(place));
  const review = async (approved?: Parameters<typeof reviewTree>[2]) => {
    const { hash, diff, shown } = await reviewTree(place, base, approved);
    const stands = async () => (await hashSinceReview(place, base, stored(shown))) === hash;
    return { diff: String(diff), shown: stored(shown), stands };
  };
  return { ...repository, review };
}

export function changedLines(diff: string) {
  return diff.split('\n').filter((line) => /^(#|[+-](?!\+\+ |-- )|(old|new) mode|Binary)/.test(line));
}
