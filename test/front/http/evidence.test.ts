import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { HOLD, letGo, refusal } from './support.ts';

test('a log is read by ranges of bytes, while its step runs and after', async () => {
  const p = workflow({
    steps: [
      mark('say', `printf 0123456789; touch "$STEP_OUTPUT_DIR/early"; ${HOLD}; head -c 3000000 /dev/zero; printf end`),
    ],
  });
  const server = await serve(p);
  const { json: run } = await server.post('/api/workflows/main/runs');
  const log = `/api/runs/${run.id}/logs/stdout?step=say`;
  const read = async (Range: string) => {
    const { status, headers, text } = await server.get(log, { headers: { Range } });
    return [status, headers['content-range'], status === 416 ? '' : text];
  };
  await until(async () => (await server.get(`/api/runs/${run.id}/logs`)).json[0]?.bytes.stdout === 10);

  expect(await read('bytes=2-4')).toEqual([206, 'bytes 2-4/10', '234']);
  expect(await read('bytes=7-999')).toEqual([206, 'bytes 7-9/10', '789']);
  expect(await read('bytes=10-')).toEqual([416, 'bytes */10', '']);
  expect(await read('bytes=4-2')).toEqual([200, undefined, '0123456789']);
  expect(await server.get(`/api/runs/${run.id}/logs/stderr?step=say`)).toMatchObject({ status: 200, text: '' });
  expect(refusal(await server.get(`/api/runs/${run.id}/files/early?step=say`))).toEqual([409, 'not_sealed']);
  letGo(p);
  await server.settled(run.id);

  expect(await read('bytes=-3')).toEqual([206, 'bytes 3000010-3000012/3000013', 'end']);
  expect((await server.get(log)).bytes.length).toBe(3_000_013);
  expect((await server.request('HEAD', log)).headers['content-length']).toBe('3000013');
});

test('each pass and each attempt has its own log and files', async () => {
  const run =
    'echo "$N" >> "$STATE_DIR/$N"; wc -l < "$STATE_DIR/$N" | tee "$STEP_OUTPUT_DIR/a #1.txt"; test "$N" = a -o $(wc -l < "$STATE_DIR/$N") = 2';
  const steps = [{ id: 'try', run, env: { N: '${{ item }}' }, retry: { attempts: 2, delay: '1ms' } }];
  const server = await serve(workflow({ steps: [{ id: 'each', for_each: "['a', 'b']", steps }] }));
  const { id, steps: visits } = await server.run();
  const read = async (what: string, step: string, more = '') =>
    (await server.get(`/api/runs/${id}/${what}?step=${encodeURIComponent(step)}${more}`)).text.trim();

  expect(await read('logs/stdout', visits[1].path)).toBe('1');
  expect(await read('logs/stdout', 'try')).toBe('2');
  expect(await read(`files/${encodeURIComponent('a #1.txt')}`, visits[2].path, '&attempt=1')).toBe('1');
});

test('a secret is in nothing that the server sends or logs', async () => {
  const secret = 'hunter2-very-secret';
  const leak =
    'printf "%s" "${KEY:0:5}"; sleep 0.1; echo "${KEY:5}"; echo "$KEY" >&2; echo "key=$KEY" > "$STEP_OUTPUT_DIR/out.txt"';
  const steps = [
    { id: 'leak', run: leak, secrets: ['KEY'] },
    { id: 'gate', checkpoint: 'Is ${{ steps.leak.text }} right?', reviews: ['leak'] },
  ];
  const p = workflow({ steps }, { '.env': `KEY=${secret}\n` });
  const server = await serve(p);
  const { id, decisions } = await server.run();
  const [run, decision] = [`/api/runs/${id}`, `/api/decisions/${decisions[0].id}`];
  const files = ['logs/stdout', 'logs/stderr', 'files/out.txt', 'records/stdout.log'].map(
    (file) => `${run}/${file}?step=leak`,
  );
  const stream = await server.listen(`${run}/events`);

  const replies = await Promise.all(
    [...files, `${decision}/content/0/files/1`, decision, run, '/api/status'].map((path) => server.get(path)),
  );

  await until(() => stream.messages.some(({ event }) => event === 'ready'));
  for (const { status, text } of replies)
    expect([status, text.includes('***'), text.includes(secret)]).toEqual([200, true, false]);
  expect(JSON.stringify([stream.messages, server.log])).not.toContain(secret);
  for (const way of ['records/out%2Fout.txt', 'files/..%2Fout%2Fout.txt'])
    expect((await server.get(`${run}/${way}?step=leak`)).status).toBe(404);
});

test('evidence is never an active page', async () => {
  const run =
    'for name in a.html a.svg a.js a.png a.pdf; do echo "<script>alert(1)</script>" > "$STEP_OUTPUT_DIR/$name"; done';
  const server = await serve(workflow({ steps: [{ id: 'make', run }] }));
  const { id } = await server.run();

  const served = {};
  for (const name of ['a.html', 'a.svg', 'a.js', 'a.png', 'a.pdf']) {
    const { headers } = await server.get(`/api/runs/${id}/files/${name}?step=make`);
    expect(headers).toMatchObject({
      'x-content-type-options': 'nosniff',
      'content-security-policy': expect.stringMatching(/^sandbox; default-src 'none'/),
    });
    served[name] = [headers['content-type'], headers['content-disposition']]
      .map((value) => value.split(';')[0])
      .join(' ');
  }

  expect(served).toEqual({
    'a.html': 'text/plain inline',
    'a.js': 'text/plain inline',
    'a.png': 'image/png inline',
    'a.svg': 'image/svg+xml attachment',
    'a.pdf': 'application/octet-stream attachment',
  });
});

test('no name and no link leads out of the evidence', async () => {
  const run = 'cd "$STEP_OUTPUT_DIR"; mkdir sub; echo ours | tee note sub/note';
  const p = workflow({ steps: [{ id: 'make', run }] }, { 'private/note': 'theirs' });
  const server = await serve(p);
  const { id, steps } = await server.run();
  const get = (name: string) => server.get(`/api/runs/${id}/files/${name}?step=make`);
  expect((await get('sub/note')).text).toBe('ours\n');

  const { dir } = steps[0];
  rmSync(join(dir, 'note'));
  symlinkSync(p.path('private/note'), join(dir, 'note'));
  renameSync(join(dir, 'sub'), join(dirname(dir), 'moved'));
  symlinkSync(p.path('private'), join(dir, 'sub'));

  const ways = [`${'../'.repeat(6)}private/note`, p.path('private/note'), 'constructor'].map(encodeURIComponent);
  for (const name of ['note', 'sub/note', ...ways]) expect((await get(name)).status).toBe(404);
  expect((await server.get(`/assets/${'..%2F'.repeat(3)}package.json`)).status).toBe(404);
});
