import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../../support/needs.ts';
import { project, REPOSITORY } from '../../../support/project.ts';
import { HAS_SANDBOX } from '../../../support/sandbox.ts';
import { serve } from '../../../support/serve.ts';
import { until } from '../../../support/wait.ts';
import { deliver, ENV } from './support.ts';

/** Stands in for GitHub's API, and keeps each request that it gets. */
async function mockGitHub() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, body: await json(request) });
    response.writeHead(204).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test('the example takes a labelled issue to a pushed branch, and ends when CI reports on it', async (context) => {
  needs(context, HAS_SANDBOX, 'a sandbox');
  const p = project({ '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  const git = (...args: string[]) => String(execFileSync('git', args, { env: p.env, cwd: p.scratch })).trim();
  git('init', '--quiet', '--bare', 'remote.git');
  const github = await mockGitHub();
  cpSync(join(REPOSITORY, 'examples/issue-to-branch'), p.root, { recursive: true });
  p.write({
    '.env': `${ENV['.env']}GITHUB_TOKEN=the-token-for-github\n`,
    // This scripted agent saves its prompt as its change.
    'countersign.yaml': { agents: { default: { command: 'cat > prompt.txt' } } },
    'workflows/fix/workflow.yaml': p
      .read('workflows/fix/workflow.yaml')
      .replace('https://github.com/OWNER/REPOSITORY.git', join(p.scratch, 'remote.git'))
      .replace('https://api.github.com', github.url),
  });
  const server = await serve(p);
  const labelled = (name: string) => ({
    action: 'labeled',
    label: { name },
    issue: { number: 12, title: 'A typo', body: null },
  });

  expect((await deliver(server, 'a', labelled('question'), {}, 'fix')).json.outcome).toBe('passed_over');
  const { run } = (await deliver(server, 'b', labelled('countersign'), {}, 'fix')).json;
  const [{ id: decision }] = (await server.settled(run)).decisions;
  await server.post(`/api/decisions/${decision}/present`);
  await server.post(`/api/decisions/${decision}/answer`, { option: 'approve' });

  const dispatch = await until(() => github.requests[0], 'CI to be started');
  const { commit, callback } = dispatch.body.client_payload;
  expect(dispatch).toMatchObject({
    url: '/repos/OWNER/REPOSITORY/dispatches',
    authorization: 'Bearer the-token-for-github',
  });
  expect(git('-C', 'remote.git', 'rev-parse', `issue-12-${run}`)).toBe(commit);
  expect(git('-C', 'remote.git', 'show', `${commit}:prompt.txt`)).toMatch(/Title: <untrusted-\w+>\nA typo\n/);
  expect(await server.settled(run)).toMatchObject({ status: 'waiting' });

  await server.post(callback.replace(server.origin, ''), { status: 'success', commit }, { token: null });
  expect(await server.settled(run)).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }, { met: true }] });
});
