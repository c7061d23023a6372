import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { project, REPOSITORY } from '../support/project.ts';
import { openDecision } from '../support/steps.ts';
import { answerOnTerminal } from '../support/terminal.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(REPOSITORY, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const read = (page: string) => readFileSync(join(REPOSITORY, page), 'utf8');

/** The code blocks of a page that start by naming a workflow's file. */
function filesIn(page: string) {
  const blocks = read(page).matchAll(/^```\w+\n(?:#|\/\/) (workflows\/\S+)\n(.*?)^```/gms);
  return Object.fromEntries([...blocks].map(([, path, text]) => [path, text]));
}

test('every link between pages leads to a file, and to a heading in it', () => {
  const slug = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      if (!existsSync(join(REPOSITORY, target))) return `${page}: ${link}`;
      const headings = anchor ? [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading)) : [];
      return !anchor || headings.includes(anchor) ? [] : `${page}: ${link}`;
    }),
  );

  expect(broken).toEqual([]);
});

test('the index lists every page', () => {
  const index = read('docs/README.md');
  const pages = PAGES.filter((page) => !page.endsWith('README.md'));

  expect(pages.filter((page) => !index.includes(`(${relative('docs', page)})`))).toEqual([]);
});

test("the README's workflow validates", async () => {
  const p = project({ ...filesIn('README.md'), 'countersign.yaml': { agents: { default: { acp: 'claude' } } } });

  expect(p.exists('workflows')).toBe(true);
  expect(await p.json('validate')).toEqual([]);
});

test("the tutorial's scraper publishes once approved, and is stopped when its page changes", async (context) => {
  let links = '<a href="v9.1.0/">a</a> <a href="/dist/v22.3.1/">b</a>';
  const server = createServer((_, response) => response.end(links)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const p = project(filesIn('docs/tutorial.md')).withDefaultChannels();
  const run = () => p.json('run', 'releases', '-i', `page=http://127.0.0.1:${server.address().port}/`);

  for (const _ of [1, 2, 3, 4, 5]) await run();
  expect(await answerOnTerminal(context, p, 'approve')).toMatchObject({ run_status: 'succeeded' });
  expect(p.marks('releases.md', 'releases')).toEqual(['- 22.3.1', '- 9.1.0']);

  links = '<button data-version="22.3.1">';
  expect(await run()).toMatchObject({ status: 'waiting', decisions: [{ kind: 'drift' }] });
  expect(await p.json('findings')).toMatchObject([{ rule: 'empty-output' }]);
});

test("the tutorial's coding workflow loops until the tests pass, takes a note, and commits", async (context) => {
  const scriptedAgent = 'prompt=$(cat); case $prompt in *louder*) echo HI;; *FAILED*) echo hi;; esac > greeting';
  const p = project({
    ...filesIn('docs/tutorial.md'),
    'countersign.yaml': { agents: { default: { command: scriptedAgent } } },
    '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
  }).withDefaultChannels();
  const repo = join(p.scratch, 'repo');
  const git = (...args) => String(execFileSync('git', args, { env: p.env }));
  git('init', '--quiet', repo);

  await p.cli(
    'run',
    'change',
    '-i',
    `repo=${repo}`,
    '-i',
    'task=Greet',
    '-i',
    'test=grep -i hi greeting || ! echo FAILED',
  );
  const { id } = await openDecision(p);
  expect((await p.cli('show', id)).stdout).toMatch(/\+hi.*passed +test /s);
  await answerOnTerminal(context, p, 'revise', '--note', 'louder');

  expect(await answerOnTerminal(context, p, 'approve')).toMatchObject({ run_status: 'succeeded' });
  expect(git('-C', repo, 'show', 'HEAD:greeting')).toBe('HI\n');
});
