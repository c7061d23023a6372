import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { onTerminal, terminal } from '../../support/terminal.ts';
import { decide, park } from './support.ts';

const GATE = { id: 'review', checkpoint: 'Send it?' };
const CONSENT = [{ text: 'A person approved it', consent: 'review' }];
const APPROVE = { option: 'approve' };

const gated = (gate = {}, rest = {}, files = {}) =>
  workflow({ steps: [{ ...GATE, ...gate }, mark('send')], ...rest }, files).withDefaultChannels();

test('by default a pipe and a token are programs, which operate a project and answer nothing', async (context) => {
  const p = gated({}, { outcomes: CONSENT });
  const { run, decision } = await park(p);
  const { token } = await p.json('token', 'create', 'ci');
  const server = await serve(p);

  const piped = await decide(p, decision, 'approve');
  expect([piped.code, piped.json.error.code]).toEqual([5, 'channel']);
  expect(piped.json.error.hint).toMatch(/own terminal.*"program".*answer_by.*"cli".*person_channels/);
  for (const bearer of [{ token }, { token: server.token }]) {
    await server.post(`/api/decisions/${decision}/present`, {}, bearer);
    const { status, json } = await server.post(`/api/decisions/${decision}/answer`, APPROVE, bearer);
    expect([status, json.error.code]).toEqual([403, 'channel']);
  }
  expect((await p.json('upgrade', 'main', '--retry')).error.code).toBe('person_required');
  expect(await p.json('show', run)).toMatchObject({
    started_by: { kind: 'program', channel: 'cli' },
    decisions: [{ status: 'open', presented: false }],
  });

  await onTerminal(context, p, 'show', decision);
  expect((await onTerminal(context, p, 'approve', decision)).decided_by).toMatchObject({
    kind: 'person',
    channel: 'tty',
  });
  expect(await server.settled(run)).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});

test('a program that answer_by admits must read first, and neither sees the gate for a person nor consents', async () => {
  const p = gated({ answer_by: ['person', 'program'] }, { outcomes: CONSENT });
  expect((await p.cli('validate')).stdout).toContain('A program may answer "review"');
  const { run, decision } = await park(p);

  expect((await p.json('approve', decision)).error.code).toBe('not_presented');
  const { json } = await decide(p, decision, 'approve');

  expect(json).toMatchObject({ presented: false, decided_by: { kind: 'program', channel: 'cli' } });
  expect(await p.json('show', run)).toMatchObject({ status: 'failed', outcomes: [{ met: false }] });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test("a program's reading does not start a timer that waits for somebody to hear of the gate", async () => {
  const soft = { answer_by: ['person', 'program'], auto_advance: { option: 'reject', after: '1h' } };
  const p = gated(soft, {}, { 'countersign.yaml': { notify: [{ command: 'false' }] } });

  expect(await p.json('show', (await park(p)).decision)).toMatchObject({ status: 'open', deadline: null });
});

test('a coding agent is an agent on a terminal, on a pipe that counts as a person, and with any token it makes', async (context) => {
  const p = gated({}, {}, { 'countersign.yaml': { person_channels: ['tty', 'cli', 'web', 'api'] } });
  const { decision } = await park(p);
  p.env.CODEX_THREAD_ID = '019a';

  await onTerminal(context, p, 'show', decision);
  const { error } = await onTerminal(context, p, 'approve', decision);
  expect(error).toMatchObject({ code: 'person_required', message: expect.stringContaining('Codex') });
  expect((await decide(p, decision, 'approve')).json.error.code).toBe('person_required');

  const server = await serve(p);
  const { token } = await p.json('token', 'create', 'phone', '--sign-in');
  for (const caller of [{ token }, await server.signIn(token), await server.signIn()]) {
    expect((await server.post(`/api/decisions/${decision}/present`, {}, caller)).json.presented).toBe(false);
    const { status, json } = await server.post(`/api/decisions/${decision}/answer`, APPROVE, caller);
    expect([status, json.error.hint]).toEqual([403, expect.stringContaining('--sign-in')]);
  }
});

test("an agent in a shell cannot answer for files that it may have edited, even at a child's gate", async () => {
  const review = { ...GATE, reviews: [{ file: 'doc.txt' }], answer_by: ['person', 'agent', 'program'] };
  const p = workflow(
    { steps: [{ workflow: 'child' }] },
    { 'workflows/child/workflow.yaml': { steps: [review] }, 'workflows/child/doc.txt': 'Dear all' },
  ).withDefaultChannels();
  const others = await park(p);
  p.env.GEMINI_CLI = '1';
  const own = await park(p);

  expect((await p.json('approve', own.decision)).error.code).toBe('own_work');
  expect((await p.json('approve', others.decision)).decided_by).toEqual({
    kind: 'agent',
    name: 'Gemini CLI',
    channel: 'cli',
  });
});

test('a presentation counts only for the browser, token or terminal that got it', async (context) => {
  const p = gated({ answer_by: ['person', 'program'] });
  const { decision } = await park(p);
  const server = await serve(p);
  const path = `/api/decisions/${decision}`;
  const [reader, otherBrowser] = [await server.signIn(), await server.signIn()];
  // It has the same name as the server's own token.
  const { name } = (await server.get('/api/session')).json;
  const { token } = await p.json('token', 'create', name, '--sign-in');

  await server.post(`${path}/present`, {}, reader);
  await server.post(`${path}/present`);

  for (const caller of [otherBrowser, { token }]) {
    expect((await server.get(path, caller)).json).toMatchObject({ presented: true, presented_to_caller: false });
    const { status, json } = await server.post(`${path}/answer`, APPROVE, caller);
    expect([status, json.error.code]).toEqual([409, 'not_presented']);
  }
  const piped = await p.cli('approve', decision, '--json');
  expect([piped.code, piped.json.error.code]).toEqual([5, 'not_presented']);
  const screen = terminal(context, p, ['approve', decision]);
  for (const words of ['Send it?', 'Answer "approve"?']) await screen.sees(words);
  screen.type('n');
  expect((await screen.done).code).toBe(5);

  expect((await server.get(path, reader)).json.presented_to_caller).toBe(true);
  const { json } = await server.post(`${path}/answer`, APPROVE, reader);
  expect(json.decided_by).toEqual({ kind: 'person', name, channel: 'web' });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
