import { expect, type TestContext, test } from 'vitest';
import { guardGit, undoGitChanges } from '../../../src/host/git/access/guard.ts';
import { posingAs, recordOf, withAgent } from '../../programs/support.ts';
import { needs } from '../../support/needs.ts';
import { project, type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest } from '../../support/stores.ts';
import { forEachUser } from '../../support/users.ts';
import { until } from '../../support/wait.ts';

const GIT_CONFIG = `[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n[safe]\ndirectory = *\n[http]\nextraHeader = home-token\n`;
/** `plant FILE` makes a hook that leaves a mark, and `try` goes on whether or not its command works. */
const HELPERS = `plant() { mkdir -p "$(dirname "$1")" && printf '#!/bin/sh\\ntouch ~/ran\\n' > "$1" && chmod +x "$1"; }
try() { "$@" 2>/dev/null || true; }\n`;

async function sh(p: TestProject, script: string) {
  const { code, stdout, stderr } = await p.spawn('bash', ['-ec', `cd ${p.scratch}; ${script}`]).done;
  expect([code, code && stderr]).toEqual([0, 0]);
  return stdout;
}

/** A project with a repository `repo` beside it, which has a remote, and an agent that runs `script` in `workdir`. */
async function coding(context: TestContext, workdir: string, script: string, setUp = '') {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = workflow({ steps: [{ id: 'work', prompt: 'Work.', workdir: `../../../${workdir}` }] });
  withAgent(p, { command: './agent' }).write({
    agent: `#!/bin/bash -e\n${HELPERS}${script}`,
    '../home/.gitconfig': GIT_CONFIG,
  });
  await sh(
    p,
    `git init -q --bare remote; git init -q repo; cd repo; git remote add origin ../remote; mkdir app lib
    echo a > app/a; echo b > lib/b; git add -A; git commit -qm start; ${setUp}`,
  );
  return p;
}

async function turnOf(p: TestProject) {
  const { steps, error } = await p.json('run', 'main');
  expect(error).toBe(null);
  return { said: recordOf(steps[0], 'stdout.log'), concerns: steps[0].concerns.join('\n') };
}

forEachUser((asUser) => {
  sqliteTest("an agent commits as its user, and cannot change the repository's hooks or settings", async (context) => {
    const script = `for hook in .git/hooks/pre-push .husky/pre-push .husky/_/pre-push tools/linked .git/modules/sub/hooks/pre-push; do try plant $hook; done
    for file in .git/config .git/info/attributes shared.config sub/.git; do try sh -c "echo '# planted' >> $file"; done
    for path in .git .git/hooks .git/modules .husky tools sub; do try mv $path $path.old; done
    echo changed > app/a; git commit -qam work; git log -1 --format='%an %ae'; git config --list | grep token || true`;
    const setUp = `rm -r .git/hooks .git/info; git -c protocol.file.allow=always submodule -q add ../repo sub
    mkdir -p .husky/_ tools; touch tools/linked; ln -s ../tools/linked .husky/pre-commit
    git config include.path ../shared.config; git config -f shared.config core.hooksPath .husky/_
    git config http.extraHeader repository-token`;
    const p = await coding(context, 'repo', script, setUp);
    const before = p.read('../repo/.git/config');

    expect(await turnOf(asUser(p))).toEqual({ said: 'Tester tester@example.com\n', concerns: '' });

    expect(await sh(p, `grep -rlE 'planted|~/ran' repo || true; find repo -name '*.old'`)).toBe('');
    expect(p.read('../repo/.git/config')).toBe(before);
  });
});

sqliteTest('what did not exist, and so could not be made read-only, is undone after the turn', async (context) => {
  const script = `plant .githooks/pre-push; printf '[core]\\nfsmonitor = touch ~/ran\\n' | tee .git/config.worktree > local.config
    cp -r .git other; plant other/hooks/pre-push; echo ../other > .git/commondir; ln -s ~ linked`;
  const setUp = `git config core.hooksPath .githooks; git config extensions.worktreeConfig true
    git config include.path ../local.config; git config --add include.path ../linked/.gitconfig`;
  const p = await coding(context, 'repo', script, setUp);

  const { concerns } = await turnOf(p);
  await sh(p, 'cd repo; git status; git push -q origin main');

  for (const name of ['.githooks', 'config.worktree', 'local.config', 'commondir', 'other/hooks', 'linked'])
    expect(concerns).toContain(name);
  expect([p.exists('../home/ran'), p.read('../home/.gitconfig')]).toEqual([false, GIT_CONFIG]);
});

forEachUser((asUser) => {
  sqliteTest('a repository that an agent makes keeps its remote, and runs nothing', async (context) => {
    const script = `git clone -q . clone; git init -q --bare node_modules/deep/bare; plant node_modules/deep/bare/hooks/pre-receive
    git clone -q . clean; mkdir pointer; echo "gitdir: $PWD/../remote" > pointer/.git
    cd clone; plant .git/hooks/pre-push; git config core.fsmonitor 'touch ~/ran'; git remote add inner ../node_modules/deep/bare; chmod 111 ../node_modules`;
    const p = await coding(context, 'repo', script);

    const { concerns } = await turnOf(asUser(p));
    await sh(p, 'cd repo/clone; git status; git push -q inner main; git push -q origin main:other');

    expect([p.exists('../home/ran'), p.exists('../repo/pointer/.git')]).toEqual([false, false]);
    expect(concerns).toContain('clone/.git/hooks');
    expect(concerns).not.toContain('clean');
  });
});

sqliteTest("a crash does not keep an agent's hook from being undone", async (context) => {
  const script = '[ -e made ] || { git init -q made; plant made/.git/hooks/pre-push; touch waiting; sleep 600; }';
  const p = await coding(context, 'repo', script);
  const runner = p.start('run', 'main');
  await until(() => p.exists('../repo/waiting'));
  await runner.kill();

  await p.cli('resume', (await p.json('runs'))[0].id);

  expect(['hooks', 'hooks.undone'].map((name) => p.exists('../repo/made/.git', name, 'pre-push'))).toEqual([
    false,
    true,
  ]);
});

sqliteTest('git works in a linked worktree, but a pointer alone opens no repository', async (context) => {
  const script = `echo changed > app/a; git status --short; git diff --stat | tail -1; git commit -qam work
    try plant ../repo/.git/hooks/pre-push; try sh -c 'echo gitdir: . > .git'; git log --format=%s`;
  const p = await coding(context, 'linked', script, 'git worktree add -q ../linked');

  expect((await turnOf(p)).said).toMatch(/^ M app\/a\n 1 file changed.*\nwork\nstart\n$/);
  expect(p.exists('../repo/.git/hooks/pre-push')).toBe(false);

  await sh(p, 'mkdir forged; cp linked/.git forged/');
  p.write({ agent: '#!/bin/sh\nls ../repo/.git 2>/dev/null; echo done' });
  p.write({ 'workflows/main/workflow.yaml': { steps: [{ prompt: 'Work.', workdir: '../../../forged' }] } });
  expect((await turnOf(p)).said).toBe('done\n');
});

sqliteTest(
  "git works in a subfolder, where the rest of the repository's untracked files stay out of sight",
  async (context) => {
    const script = `cat ../lib/private ../notes/private 2>/dev/null || true; try sh -c 'echo x > ../lib/b'
    echo changed > a; git status --short; git add -A; git commit -qm work; git init -q`;
    const p = await coding(context, 'repo/app', script, 'mkdir notes; echo private | tee lib/private > notes/private');

    expect((await turnOf(p)).said).toBe(' M a\n');

    expect(await sh(p, 'cd repo/app; git show --format=%s --name-only; cat ../lib/b')).toBe('work\n\napp/a\nb\n');
  },
);

sqliteTest(
  "in a project that is a repository, an agent commits only its own work in its workflow's folder",
  async (context) => {
    needs(context, HAS_SANDBOX, 'bubblewrap');
    const script = 'cat ../../private || true; echo hi > notes.md; git add -A; git commit -qm work';
    const p = workflow({ steps: [{ id: 'work', prompt: 'Work.', workdir: '.' }] });
    withAgent(p, { command: './agent' }).write({
      agent: `#!/bin/bash -e\n${script}`,
      'README.md': 'Read me.',
      '../home/.gitconfig': GIT_CONFIG,
    });
    await sh(p, `cd ${p.root}; git init -q; git add -A; git commit -qm start; echo private > ${p.root}/private`);

    expect((await turnOf(p)).said).toBe('');

    expect(await sh(p, `cd ${p.root}; git show --format=%s --name-only --relative`)).toBe(
      'work\n\nworkflows/main/notes.md\n',
    );
  },
);

sqliteTest(
  "settings that are hidden from an agent look unchanged to its git, and to the user's afterwards",
  async (context) => {
    const setUp =
      'mkdir .gemini; echo {} > .gemini/settings.json; echo rules > GEMINI.md; git add -A; git commit -qm rules; echo mine > app/GEMINI.md';
    const p = await coding(context, 'repo', '', setUp);
    await sh(p, `echo 'echo changed > app/a; git status --short; git add -A; git commit -qm work' > repo/.git/work`);
    withAgent(p, posingAs(p, 'gemini', `say(sh('sh -e .git/work'))`));

    expect((await turnOf(p)).said).toBe('M app/a\n');

    expect(await sh(p, 'cd repo; git show --format= --name-only; echo more >> GEMINI.md; git status --short')).toBe(
      'app/a\n M GEMINI.md\n?? app/GEMINI.md\n',
    );
  },
);

test("the user's new branch stays, and a turn does not put back what an overlapping one planted", async () => {
  const p = project({ '../home/.gitconfig': GIT_CONFIG });
  const guard = () => guardGit([p.root], undefined, { home: p.env.HOME, configHome: p.path('none') });
  await sh(p, 'git init -q project/mine');
  const first = await guard();
  await sh(
    p,
    'cd project; git -C mine config branch.new.remote origin; git init -q made; git -C made config core.pager planted',
  );
  const second = await guard();

  expect((await undoGitChanges(first)).undone).toEqual([p.path('made/.git/config')]);
  await sh(p, 'git -C project/made config core.editor planted');
  await undoGitChanges(second);

  expect(await sh(p, 'cat project/*/.git/config | grep -o -e planted -e origin || true')).toBe('origin\n');
});
