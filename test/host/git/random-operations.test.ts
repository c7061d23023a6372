import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { based } from './support.ts';

const NAMES = ['a', 'b', 'dir/c', 'dir/d', 'far/e'];
const SEEDS = Number(process.env.GIT_SEEDS ?? 4);

/** Each may fail, as a merge or a rebase does, and leave the repository wherever that leaves it. */
const OPERATIONS: ((name: string, word: string) => string)[] = [
  (name, word) => `mkdir -p dir far; echo ${word} >> ${name}`,
  (name, word) => `mkdir -p dir far; echo ${word} > ${name}; save`,
  (name) => `rm ${name}`,
  (name) => `chmod +x ${name}`,
  (name) => `git add -f ${name}`,
  (name) => `git add -N ${name}`,
  (name) => `git rm -q --cached ${name}`,
  (name) => `git checkout -q start -- ${name}`,
  (name) => `git update-index --assume-unchanged ${name}`,
  (name) => `git update-index --skip-worktree ${name}`,
  (name) => `echo ${name} >> .gitignore`,
  (name) => `echo ${name} >> .git/info/exclude`,
  () => "echo '* -diff text ident' > .gitattributes",
  () => 'git config core.fileMode false',
  () => 'GIT_COMMITTER_DATE=2001-01-01T00:00Z save',
  () => 'save --amend',
  () => 'git reset -q --hard HEAD~',
  () => 'git reset -q --soft HEAD~',
  () => 'git checkout -q side',
  () => 'git merge -q --no-edit side',
  () => 'git rebase -q side',
  () => 'git stash -q',
  () => 'git replace -f start HEAD',
  () => 'git sparse-checkout set dir',
  () => 'git tag -d start; git reflog expire --expire=now --all; git gc -q --prune=now',
];

function filesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => !/^\.git(\/|$)/.test(name));
  const files = names.map((name) => [name, lstatSync(join(folder, name))] as const).filter(([, it]) => it.isFile());
  return new Map(files.map(([name, { mode }]) => [name, `${mode & 0o100} ${readFileSync(join(folder, name))}`]));
}

test.for(Array.from({ length: SEEDS }, (_, seed) => seed + 1))(
  'after random git operations, the diff names exactly the files that differ from the base (seed %i)',
  async (seed) => {
    let state = seed * 7919;
    const pick = <T>(items: T[]) => {
      state = (state * 48271) % 2147483647;
      return items[state % items.length] as T;
    };
    const { folder, sh, review } =
      await based(`mkdir dir far; for name in a dir/c far/e; do echo $name > $name; done; save
      git checkout -qb side; echo side > b; echo side >> a; save; git checkout -q main; echo main >> dir/c; save; git tag start`);
    const start = filesIn(folder);
    const done: string[] = [];

    for (let round = 0; round < 5; round++) {
      const operations = [0, 1, 2].map((at) => pick(OPERATIONS)(pick(NAMES), `word-${round}-${at}`));
      done.push(...operations);
      sh(`set +e\n${operations.join('\n')}\ntrue`);

      const now = filesIn(folder);
      const { diff, stands } = await review();
      const onDisk = diff.split(/^# (?:Commit|What is staged)/m)[0] ?? '';
      const named = Array.from(onDisk.matchAll(/^diff --git a\/(\S+) b\/(\S+)$/gm), ([, from, to]) => [
        from,
        to,
      ]).flat();
      const differing = [...start.keys(), ...now.keys()].filter((name) => start.get(name) !== now.get(name));
      // A file that came in outside a sparse checkout is in the commit, though not on disk.
      const leftOut = sh('git ls-files -t').match(/(?<=^S ).*/gm) ?? [];
      const added = leftOut.filter((name) => !start.has(name) && !now.has(name));
      expect(new Set(named), done.join('\n')).toEqual(new Set([...differing, ...added]));
      expect(await stands(), done.join('\n')).toBe(true);
    }
  },
);
