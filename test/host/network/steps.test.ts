import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { beforeEach, expect } from 'vitest';
import { oneTurn, recordOf, scriptedAgent, withAgent } from '../../programs/support.ts';
import { runInProcess } from '../../support/in-process.ts';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { scriptedModel } from '../../support/scripted-model.ts';
import { serve } from '../../support/serve.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { listening, site, userProxy } from './support.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

const finished = async (p) => (await runInProcess(p)).view();
const printed = (step) => recordOf(step, 'stdout.log').trim().split('\n');
const tries = (...requests: string[]) => requests.map((each) => `curl -fs ${each} || printf no; echo`).join('\n');

test('a script reaches what is listed, by the proxy alone, and show says what it asked for', async () => {
  const [listed, other, local] = [await site('127.0.0.2'), await site('127.0.0.3'), await site()];
  const run = tries(listed.url, other.url, `--noproxy '*' ${listed.url}`, local.url);
  const p = workflow({ steps: [{ run, network: ['127.0.0.2'] }, { run: tries(other.url) }] });

  const { id, steps } = await p.json('run', 'main');

  expect(printed(steps[0])).toEqual(['GET /', 'no', 'no', 'no']);
  expect(steps[0]).toMatchObject({
    error: null,
    concerns: [],
    network: { reached: ['127.0.0.2'], refused: ['127.0.0.3'] },
  });
  expect([printed(steps[1]), steps[1].network]).toEqual([['GET /'], null]);
  expect((await p.cli('show', id)).stdout).toContain('reached 127.0.0.2 · refused 127.0.0.3');
});

test('the line that a failure gives makes the step work', async () => {
  const [far, near] = [await site('127.0.0.2'), await site()];
  for (const { url } of [far, near]) {
    const withLine = (line: string) => workflow(`steps:\n  - run: curl -fsS ${url}\n    ${line}\n`);

    const { error } = (await finished(withLine('network: none'))).steps[0];

    expect(await finished(withLine(/network: \[.*\]$/.exec(error)[0]))).toMatchObject({ status: 'succeeded' });
  }
});

test("a listed local port needs no proxy and gets a step's last words, and the step's own server works", async () => {
  const heard = { text: '' };
  const port = await listening(
    createServer((socket) => socket.toArray().then((chunks) => (heard.text = chunks.join('')))),
  );
  const taken = await site();
  const own = `require('http').createServer((_, r) => r.end('own')).listen(${taken.port}, () => console.log()).unref(); setTimeout(() => {}, 60000)`;
  const run = `read -r _ < <(exec "$NODE" -e "$OWN"); ${tries(taken.url)}; kill $!; echo bye > /dev/tcp/localhost/${port}`;
  const p = workflow({ steps: [{ run, env: { NODE: process.execPath, OWN: own }, network: [`localhost:${port}`] }] });

  const [step] = (await finished(p)).steps;

  expect([printed(step), step.network]).toEqual([['own'], { reached: ['localhost'], refused: [] }]);
  await expect.poll(() => heard.text).toBe('bye\n');
});

test("the user's proxy is used, and its password stays outside", async () => {
  const upstream = await userProxy((await site()).port);
  const p = workflow({ steps: [{ run: `${tries('-p http://127.0.0.2:443')}; env`, network: ['127.0.0.2'] }] });
  p.env.HTTPS_PROXY = `http://me:hunter2@${upstream.host}`;

  const [step] = (await finished(p)).steps;

  expect(upstream.asked).toEqual(['CONNECT 127.0.0.2:443 me:hunter2']);
  expect(printed(step)[0]).toBe('GET /');
  expect(printed(step).join()).not.toMatch(/hunter2|NODE_CHANNEL/);
});

test("git's ssh goes through the proxy, with the command that git is set to use", async () => {
  const port = await listening(
    createServer((socket) => socket.end('hello\n')),
    '127.0.0.2',
  );
  // Stands for ssh. Git first asks it with -G whether it takes OpenSSH's options.
  const ssh = `[[ $4 != -G ]] || exit 0; proxy=\${3#*=}; sh -c "\${proxy%' %h %p'} 127.0.0.2 ${port}" </dev/null >&2; echo "$1" >&2`;
  const run = `git init -q 2>/dev/null; git config core.sshCommand 'bash ssh.sh "my key"'
    git ls-remote ssh://git@127.0.0.2:${port}/site.git || true`;
  const p = workflow({ steps: [{ run, network: ['127.0.0.2'] }] }, { 'workflows/main/ssh.sh': ssh });

  const [step] = (await finished(p)).steps;

  expect(recordOf(step, 'stderr.log')).toMatch(/^hello\nmy key\n/);
});

test.for([undefined, 'none'])(
  'with network %s, a model agent reaches its model and its tools only',
  async (network) => {
    const [other, local] = [await site('127.0.0.2'), await site()];
    const model = await scriptedModel([
      { shell: tries(other.url, local.url) },
      { call: 'set_output', with: { value: 7 } },
      'Done.',
    ]);
    const p = oneTurn({ model: 'one', base_url: model.url, network }, { expect: { checks: ['self.json == 7'] } });

    const [step] = (await finished(p)).steps;

    expect(step).toMatchObject({
      error: null,
      concerns: [],
      network: { reached: ['127.0.0.1'], refused: ['127.0.0.2'] },
    });
    expect([...other.requests, ...local.requests]).toEqual([]);
  },
);

test("a command agent is open unless it has a list, and a step's key wins over its agent's", async () => {
  const { url } = await site('127.0.0.2');
  const command = tries(
    url,
    '-o /dev/null -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" $COUNTERSIGN_TURN_URL/tools',
  );
  const steps = [
    {},
    { agent: 'closed' },
    { agent: 'closed', network: ['127.0.0.2'] },
    { agent: 'closed', network: 'open' },
  ];
  const p = workflow({ steps: steps.map((step) => ({ prompt: 'Go.', ...step })) });
  p.write({ 'countersign.yaml': { agents: { default: { command }, closed: { command, network: 'none' } } } });

  const run = await finished(p);

  expect(run.steps.map(printed)).toEqual([['GET /'], ['no'], ['GET /'], ['GET /']]);
  expect(run.steps.map(({ network }) => network?.reached)).toEqual([undefined, [], ['127.0.0.2'], undefined]);
});

test('with no sandbox an agent runs, but a step with a limit of its own does not', async () => {
  const p = workflow({ steps: [{ prompt: 'Go.' }, { run: 'touch ran', network: 'none' }] });
  withAgent(p, scriptedAgent("say('Done.')"), { sandbox: 'off' });

  const { steps } = await finished(p);

  expect(steps).toMatchObject([
    { status: 'succeeded', network: null },
    { status: 'failed', attempts: 0, error: expect.stringMatching(/cannot be enforced.*network: open/) },
  ]);
});

test('a model is called over TLS through the proxy, and its certificate is checked', async () => {
  const model = await scriptedModel(['Done.']);
  const p = oneTurn(undefined);
  const certify =
    'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=IP:127.0.0.2';
  await p.spawn('openssl', certify.split(' ')).done;
  const secure = () =>
    createTlsServer({ key: p.read('key'), cert: p.read('cert') }, (client) => {
      const plain = connect(Number(new URL(model.url).port), '127.0.0.1').on('error', () => {});
      client
        .on('error', () => {})
        .pipe(plain)
        .pipe(client);
    });
  const turnAt = async (address: string) => {
    const base_url = `https://${address}:${await listening(secure(), address)}`;
    return finished(
      withAgent(p, { model: 'one', base_url, env: { NODE_EXTRA_CA_CERTS: p.path('workflows/main/cert') } }),
    );
  };
  p.write({ 'workflows/main/cert': p.read('cert') });

  expect((await turnAt('127.0.0.2')).steps).toMatchObject([{ error: null, network: { reached: ['127.0.0.2'] } }]);
  expect((await turnAt('127.0.0.3')).error).toContain("does not match certificate's altnames");
});

test("a step that lists the server's port is still known there as a step", async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  const server = await serve(p);
  const { token } = await p.json('token', 'create', 'ci', '--scope', 'trigger');
  const run = `curl -sS -X POST -H "Authorization: Bearer $TOKEN" ${server.origin}/api/workflows/main/runs`;
  const steps = [{ run, env: { TOKEN: token }, network: [new URL(server.origin).host] }];
  p.write({ 'workflows/caller/workflow.yaml': { steps } });

  const caller = await p.json('run', 'caller');

  expect(JSON.parse(printed(caller.steps[0])[0]).started_by).toMatchObject({ name: `a step of ${caller.id}` });
});

test("a secret in a host's name is masked, although the name has lost its capitals", async () => {
  const run = 'curl -sS --fail-with-body "http://$TOKEN.invalid/"';
  const p = workflow({ steps: [{ run, secrets: ['TOKEN'], network: 'none' }] }, { '.env': 'TOKEN=Open5esame2Me' });

  const [step] = (await finished(p)).steps;

  expect(step.network.refused).toEqual(['***.invalid']);
  expect(JSON.stringify([step, printed(step)])).not.toMatch(/open5esame/i);
});
