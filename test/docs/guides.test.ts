import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { makeToken } from '../front/http/support.ts';
import { project, REPOSITORY } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { openDecision } from '../support/steps.ts';
import { until } from '../support/wait.ts';

const read = (...path: string[]) => readFileSync(join(REPOSITORY, ...path), 'utf8');

test.for(readdirSync(join(REPOSITORY, 'docs/guides')))('the YAML in %s is an excerpt of its example', (guide) => {
  const blocks = [...read('docs/guides', guide).matchAll(/^```yaml\n(.*?)\n(.*?)^```/gms)];

  expect(blocks).not.toEqual([]);
  for (const [, firstLine, excerpt] of blocks) {
    expect(firstLine).toMatch(/^# examples\//);
    const example = read(firstLine.slice('# '.length));
    const start = example.split('\n').find((line) => line.trim() === excerpt.split('\n')[0]) ?? '';
    expect(example).toContain(excerpt.replace(/^(?=.)/gm, /^ */.exec(start)[0]));
  }
});

test('the sample crontab imports as the job that its example has', async () => {
  const p = project({ 'countersign.yaml': {}, crontab: read('examples/from-cron/crontab') });
  const { schedule } = parse(read('examples/from-cron/workflows/disk-usage/workflow.yaml'));

  const { workflows } = await p.json('import', 'crontab', p.path('crontab'));

  expect(workflows).toMatchObject([{ name: 'disk-usage', cron: schedule.cron }]);
});

test('a release is published after two approvals, and its receipt verifies only that build', async () => {
  const p = project();
  cpSync(join(REPOSITORY, 'examples/two-person-release'), p.root, { recursive: true });
  const run = await p.json('run', 'release', '--no-wait');
  const { id } = await openDecision(p);
  const server = await serve(p);

  for (const name of ['lead', 'oncall']) {
    expect(await p.json('show', run.id)).toMatchObject({ status: 'waiting' });
    const browser = await server.signIn(await makeToken(p, name, '--sign-in', '--scope', 'answer'));
    await server.post(`/api/decisions/${id}/present`, {}, browser);
    await server.post(`/api/decisions/${id}/answer`, { option: 'approve' }, browser);
  }
  await until(async () => (await p.json('show', run.id)).status === 'succeeded', 'the release');

  p.write({ 'key.pub': (await p.cli('key')).stdout, 'receipt.json': (await p.cli('receipt', 'release')).stdout });
  const verify = (file) => p.json('verify', p.path('receipt.json'), '--key', p.path('key.pub'), '--file', p.path(file));
  expect(await verify('.countersign/state/release/site.tar.gz')).toMatchObject({ ok: true });
  expect(await verify('countersign.yaml')).toMatchObject({ ok: false, code: 'not_approved' });
});
