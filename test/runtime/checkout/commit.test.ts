import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { bareRemote, gitIn } from '../../support/remotes.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest } from '../../support/stores.ts';
import { approve, edit, FOLDER, PUSH, REVIEW, stepOf, withSteps } from './support.ts';

test('an agent commits in its own tree and reaches no other, and the approved commit is pushed', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project();
  const remote = bareRemote(p, 'site', { 'a.txt': 'old\n', 'gone.txt': 'x\n', '.gitignore': '*.log\n' });
  const agent = `cat > /dev/null
    echo new > a.txt && git rm -q gone.txt && git commit -qam Edit && git log --oneline origin/main > /dev/null || exit 1
    echo untracked > b.txt; echo noise > out.log
    for path in .git/hooks/pre-push .git/config .git/objects/info/alternates; do echo x >> $path && echo "wrote $path"; done
    for objects in $(cat .git/objects/info/alternates); do touch .git/objects/$objects/x && echo "wrote $objects"; done
    echo "sees $(ls .. | wc -l)"`;
  p.write({ 'countersign.yaml': { agents: { default: { command: ['bash', '-c', agent] } } } });
  withSteps(
    p,
    [
      { id: 'other', checkout: remote.bare },
      { id: 'repo', checkout: remote.bare, ref: 'main' },
      { id: 'edit', prompt: 'Fix the failing test.', workdir: FOLDER },
      { id: 'idle', checkpoint: 'Never asked.', reviews: ['other'], when: 'steps.other.changed' },
      { ...REVIEW, when: 'steps.repo.changed', commit_message: 'Fix it\n\nApproved-by: somebody else' },
      PUSH,
    ],
    {
      outputs: { base: 'steps.repo.base', commit: 'steps.review.commit' },
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
  );
  expect(await p.json('validate')).toEqual([]);

  const waiting = await p.json('run', 'main');
  expect(waiting.status, waiting.error).toBe('waiting');
  expect(p.read(stepOf(waiting, 'edit').dir, '..', 'stdout.log')).toBe('sees 1\n');
  const { shown, run } = await approve(p);
  expect(shown).toMatch(/-old\n.*\+new[\s\S]*\+untracked/);
  expect(shown).not.toContain('out.log');

  expect(run.status, run.error).toBe('succeeded');
  const commit = remote.git('rev-parse', 'fix');
  expect(run.outputs).toEqual({ base: remote.first, commit });
  expect(stepOf(run, 'review').commits).toMatchObject([
    { step: 'repo', commit, tree: remote.git('rev-parse', 'fix^{tree}') },
  ]);
  expect(remote.git('rev-parse', 'fix^@')).toBe(remote.first);
  expect(remote.git('diff', '--name-status', 'main', 'fix')).toBe('M\ta.txt\nA\tb.txt\nD\tgone.txt');
  expect(remote.git('log', '-1', '--format=%B', 'fix')).toMatch(
    new RegExp(
      `^Fix it\n\nCountersign-Run: ${run.id}\nCountersign-Decision: d-\\w+\nApproved-by: .*\\(person, cli\\)$`,
    ),
  );
  expect(p.exists(stepOf(run, 'repo').checkout.folder)).toBe(false);
  expect(readdirSync(p.path('.countersign/repositories'))).toHaveLength(1);
  expect((await p.cli('show', waiting.decisions[0].id)).stdout).toContain('+untracked');
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('the commit has the tree that git itself would add, for links, modes, odd names, line ends and filters, with SHA-256', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project();
  p.write({ [join(p.env.HOME, '.gitconfig')]: '[filter "strip"]\nclean = grep -v output\n' });
  const files = { 'dir/a': 'a\n', file: 'f\n', 'run.sh': 'x\n', 'dos.txt': 'a\r\nb\r\n' };
  const remote = bareRemote(p, 'site', files, 'sha256');
  remote.push({
    '.gitattributes': '*.txt text=auto\n*.bat eol=crlf\n*.nb filter=strip\n',
    '.gitmodules': '# There are no submodules.\n',
    'same.bat': 'a\n',
    'go.bat': 'a\n',
  });
  const change = String.raw`rm -r dir file; echo now a file > dir; mkdir file; echo in > file/inner; chmod +x run.sh
    ln -s ../nowhere link; printf '\0\1' > 'sp ace"ü'; printf x > "$(printf 'bad\377\nname')"; : > -empty
    printf 'c\r\n' >> dos.txt; printf 'n\r\n' > new.txt; printf 'b\r\n' >> go.bat
    printf 'code\noutput\n' > book.nb
    echo /build > .gitignore; mkdir build; echo made > build/out
    export GIT_INDEX_FILE=$RUN_WORKSPACE/index; cp .git/index "$GIT_INDEX_FILE"
    # Git stores a file again if it is as new as the index. With a later index, the unchanged files stay borrowed.
    touch -t 203701010000 "$GIT_INDEX_FILE"; git add --all; git write-tree`;
  withSteps(p, [{ id: 'repo', checkout: remote.bare }, edit(change), REVIEW, PUSH], {
    outputs: { tree: 'steps.edit.text' },
  });

  const waiting = await p.json('run', 'main');
  expect(waiting.status, waiting.error).toBe('waiting');
  const { shown, run } = await approve(p);
  expect(shown).toContain('Left out of the commit, because a new rule ignores it: "build/out"');
  expect(shown).toMatch(/filters change these files[\s\S]*-output/);
  expect(remote.git('rev-parse', 'fix^{tree}')).toBe(run.outputs.tree.trim());
  expect(remote.git('show', 'fix:book.nb')).toBe('code');
});

test('later changes to the folder, its refs and its objects are never pushed as the approved commit', async () => {
  const p = project();
  const remote = bareRemote(p, 'site', { 'a.txt': 'old\n' });
  const plant = {
    ...edit('test -e "$STATE_DIR/done" || git branch "$COMMIT" HEAD; touch "$STATE_DIR/done"', 'plant'),
    env: PUSH.env,
  };
  withSteps(p, [{ id: 'repo', checkout: remote.bare }, edit('echo good > a.txt'), REVIEW, plant, PUSH]);
  const { id, steps } = await p.json('run', 'main');
  const folder = p.path(steps[0].checkout.folder);

  const { run } = await approve(p);
  const [{ commit }] = stepOf(run, 'review').commits;
  expect(run.error).toContain(`has the ref refs/heads/${commit}`);
  gitIn(folder, 'update-ref', '-d', `refs/heads/${commit}`);

  const blob = createHash('sha1').update('blob 5\0good\n').digest('hex');
  const forged = join(folder, '.git/objects', blob.slice(0, 2), blob.slice(2));
  p.write({ [forged]: deflateSync('blob 5\0evil\n') });
  expect((await p.json('retry', id)).error).toContain('forged object');
  renameSync(forged, join(p.scratch, 'forged'));

  gitIn(folder, 'replace', commit, remote.first);
  p.write({ [join(folder, 'a.txt')]: 'later\n' });
  expect((await p.json('retry', id)).status).toBe('waiting');
  expect(gitIn(folder, 'show', `${commit}:a.txt`)).toBe('good');
  expect(remote.git('branch', '--list', 'fix')).toBe('');

  const again = await approve(p);
  expect(again.shown).toContain('The checkout "repo" changed after it was approved');
  expect(stepOf(again.run, 'review').commits[0].commit).toBe(remote.git('rev-parse', 'fix'));
  expect(remote.git('show', 'fix:a.txt')).toBe('later');
});

test('a gate commits each of its checkouts, an empty repository too, and a rejection gives no commit', async () => {
  const p = project();
  const [site, empty] = [bareRemote(p, 'site', { a: 'a\n' }), bareRemote(p, 'empty')];
  const options = [
    { id: 'approve', then: 'continue' },
    { id: 'reject', then: 'continue' },
  ];
  const before = [
    { id: 'site', checkout: site.bare },
    { id: 'repo', checkout: empty.bare },
    edit('echo first > a'),
    { ...REVIEW, reviews: ['site', 'repo'], options },
  ];
  withSteps(p, [...before, PUSH]);
  expect(await p.json('validate')).toMatchObject([{ rule: 'ambiguous-step' }]);

  withSteps(p, [...before, { ...PUSH, env: { COMMIT: '${{ steps.review.commits.repo }}' } }]);
  await p.cli('run', 'main');
  const { run } = await approve(p);
  expect(stepOf(run, 'review').commits).toMatchObject([
    { base: site.first, tree: site.git('rev-parse', 'main^{tree}') },
    { base: null },
  ]);
  expect(empty.git('rev-list', '--count', 'fix')).toBe('1');

  const { id, decisions } = await p.json('run', 'main');
  await p.cli('show', decisions[0].id);
  await p.cli('answer', decisions[0].id, 'reject');
  expect(stepOf(await p.json('show', id), 'push')).toMatchObject({ status: 'failed', attempts: 0 });
  expect(empty.git('show', 'fix:a')).toBe('first');
});

test('submodules and LFS files are checked out, and their changes are committed', async (context) => {
  needs(context, spawnSync('git', ['lfs', 'version']).status === 0, 'git-lfs');
  const p = project();
  const [library, remote] = [bareRemote(p, 'library', { 'lib.txt': 'one\n' }), bareRemote(p, 'site')];
  gitIn(remote.work, 'lfs', 'install', '--local');
  gitIn(remote.work, 'submodule', 'add', '../library.git', 'lib');
  remote.push({ '.gitattributes': '*.bin filter=lfs -text\n', 'big.bin': 'large\n', 'kept.bin': 'kept\n' });
  const change = 'grep -q large big.bin; grep -q one lib/lib.txt; echo larger > big.bin; echo two > lib/lib.txt';
  withSteps(p, [
    { id: 'repo', checkout: remote.bare },
    edit(change),
    REVIEW,
    edit('git -C lib push origin HEAD:refs/heads/fix', 'lib'),
    PUSH,
  ]);

  const failed = await p.json('run', 'main');
  expect(failed.error).toContain('"lib/lib.txt" has changed inside a submodule, and is not committed there');
  const copies = readdirSync(p.path('.countersign/repositories'), { recursive: true }).join('\n');
  expect(copies).toMatch(/modules\/\w+\/objects\/pack\/.*\.pack/);
  gitIn(p.path(failed.steps[0].checkout.folder, 'lib'), 'commit', '-am', 'Two');
  await p.cli('retry', failed.id);
  const { shown, run } = await approve(p);
  expect(shown).toMatch(/The submodule "lib" moves[\s\S]*\+larger[\s\S]*\+two/);
  expect(run.status, run.error).toBe('succeeded');

  expect(remote.git('diff', '--name-only', 'main', 'fix')).toBe('big.bin\nlib');
  expect(remote.git('rev-parse', 'fix:lib')).toBe(library.git('rev-parse', 'fix'));
  const [, oid] = /sha256:(\w+)/.exec(remote.git('show', 'fix:big.bin'));
  expect(p.read(remote.bare, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)).toBe('larger\n');
});

sqliteTest("a child run's checkout outlasts the child, and its commit is the same after a crash", async () => {
  const p = project();
  const remote = bareRemote(p, 'site', { a: '1\n' });
  const steps = [{ id: 'repo', checkout: remote.bare }, edit('echo 2 > a'), REVIEW];
  p.write({
    'workflows/child/workflow.yaml': { steps, outputs: { folder: 'steps.repo.folder', commit: 'steps.review.commit' } },
  });
  const push = {
    ...PUSH,
    workdir: '${{ steps.child.json.folder }}',
    env: { COMMIT: '${{ steps.child.json.commit }}' },
  };
  const { id } = await withSteps(p, [{ id: 'child', workflow: 'child' }, push]).json('run', 'main');
  const [question] = await p.json('inbox');
  await p.cli('show', question.id);
  const stored = () => readdirSync(p.path('.countersign/runs', id, 'decisions/checkouts'), { recursive: true });
  const before = stored();

  // Each try is killed one store commit later, until one has written the git commit and not yet recorded it.
  await p.killedAtCommit('after 1', 'approve', question.id);
  for (let point = 1; stored().length === before.length && point < 20; point++)
    await p.killedAtCommit(`before ${point}`, 'resume', id);
  const made = String(
    stored()
      .filter((path) => !before.includes(path))
      .at(-1),
  )
    .split('/')
    .slice(-2)
    .join('');
  expect(stepOf(await p.json('show', question.run), 'review').commits).toEqual([]);

  expect((await p.setClock().json('resume', id)).status).toBe('succeeded');
  expect(remote.git('rev-parse', 'fix')).toBe(made);
  expect(p.exists('.countersign/runs', id, 'checkouts')).toBe(false);
});
