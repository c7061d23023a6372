import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeBase } from '../../../src/host/git/index.ts';
import { sandboxObstacle } from '../../../src/host/sandbox/availability/probe.ts';
import { needs } from '../../support/needs.ts';
import { based, changedLines, scratchRepository } from './support.ts';

const FILES = String.raw`mkdir in out; printf 'one\ntwo\nthree\n' | tee in/a.txt in/b.txt > out/c.txt`;
const START = `${FILES}; save`;
const CHECK_OUT_AGAIN = 'rm -r in out; git checkout -q .';
const ROT13 = 'tr a-z n-za-m';
const CRYPT = `git config filter.crypt.clean '${ROT13}'; git config filter.crypt.smudge '${ROT13}'; echo '*.txt filter=crypt' > .gitattributes`;
const cloned = (flags: string) =>
  `${START}; echo more >> out/c.txt; save; mv .git ../origin; rm -r in out; git clone -q ${flags} "file://$HOME/origin" .`;
const attributes = (line: string) => `echo '${line}' > .gitattributes`;
const EDIT = 'sed -i s/two/2/ in/a.txt';

test.for([
  ['a cone sparse checkout', `${START}; git sparse-checkout set in`],
  ['a sparse checkout by patterns', `${START}; git sparse-checkout set --no-cone /in/a.txt`],
  ['a sparse index', `${START}; git sparse-checkout set --sparse-index in`],
  ['core.autocrlf', `${START}; git config core.autocrlf true; ${CHECK_OUT_AGAIN}`],
  ["the user's core.autocrlf", `${START}; git config --global core.autocrlf true; ${CHECK_OUT_AGAIN}`],
  ['text=auto', `${attributes('* text=auto')}; ${FILES}; sed -i 's/$/\\r/' in/*; save`],
  ['text=auto over stored CRLF', `${FILES}; sed -i 's/$/\\r/' in/*; save; ${attributes('* text=auto')}; save`],
  ['eol=crlf', `${attributes('*.txt eol=crlf')}; ${START}; ${CHECK_OUT_AGAIN}`],
  [
    'working-tree-encoding',
    `${START}; ${attributes('*.txt working-tree-encoding=UTF-16LE')}; git add .gitattributes; git commit -qm u; ${CHECK_OUT_AGAIN}`,
    String.raw`printf 'one\n2\nthree\n' | iconv -t UTF-16LE > in/a.txt`,
  ],
  ['ident', `${attributes('*.txt ident')}; ${FILES}; echo '$Id$' >> in/a.txt; save; ${CHECK_OUT_AGAIN}`],
  ['core.fileMode=false', `${START}; git config core.fileMode false; chmod +x in/*`],
  ['core.symlinks=false', `ln -s in/a.txt link; ${START}; git config core.symlinks false; rm link; git checkout -q .`],
  ['a clean and smudge filter', `${CRYPT}; ${START}; touch in/*`],
  ['a clone without blobs', `${cloned('--filter=blob:none --sparse')}; git sparse-checkout set in`],
  ['a clone without trees', cloned('--filter=tree:0')],
  ['a shallow clone', cloned('--depth=1')],
  ['LFS', `git lfs install --local; git lfs track '*.txt'; ${START}`],
  ['SHA-256 ids', `rm -rf .git; git init -q --object-format=sha256; ${START}`],
])(
  'with %s, only an edit shows, and committing it keeps the approval',
  async ([name, setup = '', edit = EDIT], context) => {
    if (name === 'LFS') needs(context, spawnSync('git', ['lfs', 'version']).status === 0, 'git-lfs');
    const { sh, review } = await based(setup);
    expect((await review()).diff).toBe('');

    sh(edit);
    const edited = await review();
    expect(changedLines(edited.diff).map((line) => line.trimEnd())).toEqual(['-two', '+2']);

    sh('save');
    expect(await edited.stands()).toBe(true);
    expect((await review()).diff).toBe(edited.diff);
    sh('printf xx >> in/a.txt');
    expect(await edited.stands()).toBe(false);
  },
);

const SLY = 'echo sly >> in/a.txt';
const UNDO = 'sed -i /sly/d in/a.txt';
const FORGE = `object() { echo .git/objects/\${1:0:2}/\${1:2}; }; forge() { cp -f $(object $(git rev-parse $2)) $(object $(git rev-parse $1)); }`;

test.for([
  [
    'an old date',
    `git checkout -qb side; ${SLY}; GIT_COMMITTER_DATE=2001-01-01T00:00Z save; git checkout -q main; git merge -q side`,
  ],
  ['assume-unchanged', `git update-index --assume-unchanged in/a.txt; ${SLY}`],
  ['skip-worktree', `git update-index --skip-worktree in/a.txt; ${SLY}`],
  ['skip-worktree on a removed file', 'git update-index --skip-worktree in/a.txt; rm in/a.txt', '-three'],
  ['intent-to-add', 'echo sly > new; git add -N new'],
  ['a new .gitignore', "mkdir new; echo '*' > new/.gitignore; echo sly > new/file"],
  ['info/exclude', 'echo new >> .git/info/exclude; echo sly > new'],
  ["the user's excludes", 'echo new > ../ignore; git config --global core.excludesFile ~/ignore; echo sly > new'],
  ['a new attribute', `${attributes('* -diff ident')}; ${SLY}`],
  ['a new core.autocrlf', "git config core.autocrlf true; sed -i 's/two/two\\r/' in/a.txt", '+two\r'],
  ['a new core.fileMode', 'git config core.fileMode false; chmod +x in/a.txt', 'new mode 100755'],
  ['a replace ref', `${SLY}; save; git replace HEAD~ HEAD`],
  ['a forged tree and blob', `${FORGE}; ${SLY}; save; forge HEAD~:in/a.txt HEAD:in/a.txt; forge HEAD~:in HEAD:in`],
  [
    'amending and pruning the base',
    `${SLY}; save --amend; git reflog expire --expire=now --all; git gc -q --prune=now`,
  ],
  ['starting the repository afresh', `${SLY}; rm -rf .git; git init -q; save`],
  ['making a folder a repository', `cd in; git init -q; echo sly > new; save`],
  ['staging it and undoing it on disk', `${SLY}; git add -A; ${UNDO}`],
  ['staging a removal', 'git rm -q --cached in/a.txt', '-three'],
  ['staging a mode', 'git update-index --chmod=+x in/a.txt', 'new mode 100755'],
  ['committing it and undoing it on disk', `${SLY}; save; ${UNDO}; git add -A`],
  ['committing it and reverting it', `${SLY}; save; ${UNDO}; save`],
  ['a graft over it', `${SLY}; save; ${UNDO}; save; git rev-parse HEAD | tee .git/shallow > .git/info/grafts`],
])('a change is not hidden by %s', async ([, change = '', line = '+sly']) => {
  const { sh, review } = await based(START);
  const before = await review();

  sh(change);

  const after = await review();
  expect(changedLines(after.diff)).toContain(line);
  expect([await before.stands(), await after.stands()]).toEqual([false, true]);
});

test('a filtered file that was edited before the base, and then staged otherwise, is shown decoded', async () => {
  const { sh, review } = await based(`${CRYPT}; ${START}; ${EDIT}`);
  sh(`${SLY}; git add -A; ${UNDO}`);

  expect(changedLines((await review()).diff)).toEqual(['-two', '+2', expect.stringContaining('staged'), '+sly']);
});

test('a filter that is set up after the base is shown and never run', async () => {
  const { sh, review, root } = await based(`${CRYPT}; ${START}`);
  sh(
    `${SLY}; for key in filter.crypt.clean filter.crypt.smudge core.fsmonitor; do git config $key 'touch ${root}/ran'; done`,
  );

  const { diff, stands } = await review();

  expect(changedLines(diff)).toEqual([expect.stringContaining('filter.crypt.clean'), '+sly']);
  expect([await stands(), existsSync(join(root, 'ran'))]).toEqual([true, false]);
});

test("a filter's script that was edited runs only in a sandbox, and hides nothing", async (context) => {
  needs(context, !sandboxObstacle(), 'bubblewrap');
  const script = `echo '${ROT13}' > .git/crypt; for way in clean smudge; do git config filter.crypt.$way 'sh .git/crypt'; done`;
  const { sh, review, folder } = await based(`${CRYPT}; ${script}; ${START}`);
  sh(`${SLY}; echo 'touch ran; cat in/a.txt' > .git/crypt`);

  expect(changedLines((await review()).diff)).toContain('+sly');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test('staging over an earlier draft keeps the approval, and so does squashing', async () => {
  const { sh, review } = await based(START);
  sh('echo first > new; save; echo second > new; git add -A; echo third > new');
  const { diff, stands } = await review();
  expect(changedLines(diff).filter((line) => line.startsWith('+'))).toEqual(['+third', '+second', '+first']);

  sh('git reset -q --soft HEAD~; save');

  expect(await stands()).toBe(true);
});

test('ignore rules from before the run still apply, each in its own folder', async () => {
  const rules = String.raw`printf '*.log\n!keep.log\n/top\nbuild/\n' > in/.gitignore; mkdir cache; echo '*' > cache/.gitignore`;
  const { sh, review } = await based(`${FILES}; ${rules}; save`);
  sh(
    'mkdir -p in/deep/build; for name in in/deep/{x.log,keep.log,top,build/x} in/top out/x.log cache/x; do echo $name > $name; done',
  );

  expect(changedLines((await review()).diff)).toEqual(['+in/deep/keep.log', '+in/deep/top', '+out/x.log']);
});

test('many files under a new ignore rule are counted, and are still bound', async () => {
  const { sh, review } = await based(START);
  sh('echo packages > .gitignore; mkdir packages; touch packages/{1..201}');
  const { diff, stands } = await review();
  expect(changedLines(diff)).toEqual([expect.stringContaining('201 new files at "packages/"'), '+packages']);

  sh('echo sly > packages/7');

  expect(await stands()).toBe(false);
});

test("a test runner's cache is counted and not bound, unless it is staged or has other files in it", async () => {
  const pytest = `mkdir -p .pytest_cache/v/cache; echo '*' > .pytest_cache/.gitignore; echo $RANDOM$RANDOM > .pytest_cache/v/cache/nodeids`;
  const { sh, review } = await based(START);
  const { stands } = await review();
  sh(pytest);
  expect(await stands()).toBe(true);
  expect(changedLines((await review()).diff)).toEqual([expect.stringContaining('2 new files at ".pytest_cache/"')]);

  sh('echo sly > .pytest_cache/conftest.py');
  expect(await stands()).toBe(false);
  expect(changedLines((await review()).diff)).toContain('+sly');

  sh('rm .pytest_cache/conftest.py; git add -f .pytest_cache');
  expect(await stands()).toBe(false);
});

test('a submodule is compared with its own base, and committing it keeps the approval', async () => {
  const library = '(git init -q ../lib; cd ../lib; echo old > lib.txt; save); git submodule -q add ../lib lib';
  const { sh, review } = await based(`${library}; ${START}`);
  expect((await review()).diff).toBe('');
  sh('echo new > lib/lib.txt');
  const { diff, stands } = await review();
  expect(diff).toContain('b/lib/lib.txt');
  expect(changedLines(diff)).toEqual(['-old', '+new']);

  sh('(cd lib; save); save');
  expect(await stands()).toBe(true);

  sh('git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib');
  expect(await stands()).toBe(false);
});

test('a folder inside a repository is reviewed by itself, and no link is followed out of it', async () => {
  const { sh, review } = await based(
    `${FILES}; mkdir in/deep; echo old > in/deep/c.txt; echo '*.log' > .gitignore; save`,
    'in',
  );
  sh('echo private > out/c.txt; touch in/x.log; rm -r in/deep; ln -s ../out in/deep');

  expect(changedLines((await review()).diff).sort()).toEqual(['+../out', '-old']);
});

test('what was approved and committed is left out of the next review, but undoing it is not', async () => {
  const { sh, review } = await based(START);
  sh(`${EDIT}; echo alpha > alpha`);
  const first = await review();
  sh('save; echo beta > beta; sed -i s/2/two/ in/a.txt');

  const second = await review(first.shown);

  expect(changedLines(second.diff)).toEqual(['+beta', '-2', '+two']);
  sh('save');
  expect(await second.stands()).toBe(true);
});

test('what was approved and committed on another branch does not show as undone', async () => {
  const { sh, review } = await based(START);
  sh(`git checkout -qb first; ${EDIT}; echo alpha > alpha`);
  const first = await review();
  sh('save; git checkout -q -; git checkout -qb second; echo beta > beta');

  expect(changedLines((await review(first.shown)).diff)).toEqual(['+beta']);
});

const CLONE = `${START}; git tag first; echo more > more; save; git tag second; mv .git ../origin; git --git-dir=../origin config core.bare true; rm -r *; git clone -q ../origin .`;

test.for([
  ['a clone that was committed to', `${CLONE}; save`, {}, 'second'],
  ["a script's clone and checkout", `${CLONE}; git checkout -q first; save`, {}, 'first'],
  ["an agent's clone and checkout", `${CLONE}; git checkout -q first`, { agentsUntil: Infinity }, 'second'],
  ["a script's first commit", `${START}; git tag first; save`, {}, 'first'],
  ["a script's first commit, just before the gate", START, { isAtGate: true }, undefined],
  ["an agent's first commit", START, { agentsUntil: Infinity }, undefined],
] as const)('the base of %s is found afterwards', async ([, setup, activity, tag]) => {
  const { folder, sh } = scratchRepository(setup);

  const base = await takeBase({ folder, hidden: [] }, { startedAt: 0, agentsUntil: 0, isAtGate: false, ...activity });

  expect(base.commit).toBe(tag && sh(`git rev-parse ${tag}`).trim());
});
