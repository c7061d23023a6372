import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { makeToken, refusal } from '../../front/http/support.ts';
import { project, workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark, openDecision } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';

const HOUR = 3_600_000;
const GROUPS = { release: ['lead', 'oncall'] };
const HTML = { Accept: 'text/html' };

async function signIn(p, server, name, scope = 'answer') {
  const browser = await server.signIn(await makeToken(p, name, '--sign-in', '--scope', scope));
  const show = (id) => server.post(`/api/decisions/${id}/present`, {}, browser);
  const answer = (id, body = {}) => server.post(`/api/decisions/${id}/answer`, { option: 'approve', ...body }, browser);
  const mine = async () => (await server.get('/api/inbox?mine=true&limit=1', browser)).json.map(({ id }) => id);
  return { browser, show, answer, mine, approve: (id, body?) => show(id).then(() => answer(id, body)) };
}

test('two different approvers must approve the same content and values, under the rules that the run began with', async () => {
  const gate = {
    id: 'review',
    checkpoint: 'Refund?',
    reviews: [{ file: 'plan.txt' }],
    approvers: ['release', 'finance'],
    approvals: 2,
    prevent_self_review: true,
    inputs: { limit: { default: 100 } },
  };
  const p = project({
    'countersign.yaml': { groups: GROUPS },
    'workflows/main/workflow.yaml': { steps: [{ id: 'first', checkpoint: 'Start?' }, { workflow: 'child' }] },
    'workflows/child/workflow.yaml': {
      steps: [gate, mark('pay', 'echo $L >> "$STATE_DIR/marks"', { env: { L: '${{ steps.review.json.limit }}' } })],
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
    'workflows/child/plan.txt': 'one',
  });
  const server = await serve(p);
  const [lead, leadAgain, oncall, intern] = [
    await signIn(p, server, 'lead'),
    await signIn(p, server, 'LEAD'),
    await signIn(p, server, 'oncall'),
    await signIn(p, server, 'intern'),
  ];
  const finance = await signIn(p, server, 'finance', 'full');
  expect(refusal(await server.post('/api/workflows/main/runs', {}, lead.browser))).toEqual([403, 'scope']);
  const run = (await server.post('/api/workflows/main/runs', {}, finance.browser)).json.id;
  const next = async (before?) =>
    (await until(async () => (await p.json('inbox')).find(({ id }) => id !== before), 'a question')).id;
  const first = await next();
  p.write({ 'countersign.yaml': { groups: { release: ['intern', 'lead'] } } }).completeSettings();
  await intern.approve(first);

  const stale = await next(first);
  expect(refusal(await intern.approve(stale))).toEqual([403, 'not_approver']);
  expect(refusal(await finance.approve(stale))).toEqual([403, 'not_approver']);
  await p.cli('show', stale);
  expect((await p.cli('approve', stale)).code).toBe(5);
  const atOnce = await Promise.all([lead.approve(stale), leadAgain.approve(stale)]);
  expect(atOnce.map(refusal).sort()).toEqual([
    [200, undefined],
    [409, 'already_answered'],
  ]);
  expect(await openDecision(p)).toMatchObject({ id: stale, waiting_for: ['oncall'] });
  expect(refusal(await oncall.answer(stale))).toEqual([409, 'not_presented']);
  expect([await lead.mine(), await oncall.mine(), await p.json('inbox', '--mine')]).toEqual([[], [stale], []]);

  p.write({ 'workflows/child/plan.txt': 'two' });
  expect(refusal(await oncall.approve(stale))).toEqual([409, 'content_changed']);
  const id = await next(stale);
  expect((await oncall.show(id)).json.answers).toEqual([]);
  await lead.approve(id, { inputs: { limit: 50 } });
  // Oncall saw the question before these values were given, so a bare "approve" does not adopt them.
  expect(refusal(await oncall.answer(id))).toEqual([409, 'answers_differ']);
  expect(refusal(await oncall.approve(id, { inputs: { limit: 51 } }))).toEqual([409, 'answers_differ']);
  const { json } = await oncall.answer(id);

  expect(json).toMatchObject({ status: 'decided', inputs: { limit: 50 } });
  expect(json.answers.map(({ by }) => by.name)).toEqual(['lead', 'oncall']);
  await until(async () => (await server.get(`/api/runs/${run}`)).json.status === 'succeeded', 'the run to succeed');
  expect(p.marks('marks', 'child')).toEqual(['pay', '50']);
  expect((await p.json('audit')).damage).toEqual([]);
});

test('each approver gets a link of their own and reminders, until they answer or are revoked', async () => {
  const target = (file, person?) => ({ command: `cat >> ${file}.jsonl`, person });
  const people = ['lead', 'oncall', 'finance', 'intern'];
  const p = workflow(
    {
      steps: [{ id: 'review', checkpoint: 'Ship it?', approvers: ['release', 'finance'], approvals: 3, remind: '4h' }],
    },
    {
      'countersign.yaml': {
        groups: GROUPS,
        public_url: 'https://ops.example.com',
        notify: [target('shared'), ...people.map((name) => target(name, name))],
      },
    },
  ).setClock();
  const received = (name) =>
    p.exists(`${name}.jsonl`)
      ? p
          .read(`${name}.jsonl`)
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  const linkOf = (name) => received(name).at(-1).url.replace('https://ops.example.com', '');
  await makeToken(p, 'finance', '--sign-in');
  await p.cli('run', 'main');
  const { id } = await openDecision(p);
  expect(people.map((name) => received(name).length)).toEqual([1, 1, 1, 0]);
  const server = await serve(p);
  const visit = (link, headers = {}) => server.get(link, { token: null, headers: { ...HTML, ...headers } });
  const send = async (link, option, headers = {}) => {
    const receipt = /name="receipt" value="(\w+)"/.exec((await visit(link, headers)).text)?.[1];
    return server.post(link, `receipt=${receipt}&option=${option}`, { token: null, headers });
  };

  expect((await visit(linkOf('lead'))).text).toContain('The record will name lead');
  expect(await openDecision(p)).toMatchObject({ presented: false, answers: [] });
  const asOncall = linkOf('lead').replace(/\w+$/, Buffer.from('oncall').toString('hex'));
  expect((await visit(asOncall)).status).toBe(401);
  expect((await send(linkOf('lead'), 'approve')).status).toBe(303);
  await p.cli('token', 'revoke', 'Finance');
  expect((await visit(linkOf('finance'))).status).toBe(401);

  p.advanceClock(9 * HOUR);
  await until(() => received('oncall').length === 2 && received('shared').length === 2, 'the reminders');
  await until(
    async () => (await server.get('/api/notices')).json.every(({ waiting }) => waiting.length === 0),
    'an empty outbox',
  );
  expect(people.map((name) => received(name).length)).toEqual([1, 2, 1, 0]);
  expect(received('oncall')[1]).toMatchObject({ type: 'decision.reminded', person: 'oncall' });

  const shared = linkOf('shared');
  const anonymous = await visit(shared);
  expect(anonymous.text).toContain('needs to know who you are');
  expect(anonymous.text).not.toContain('Ship it?');
  expect((await send(shared, 'approve')).status).toBe(401);
  const signedIn = await server.post(
    shared,
    `token=${await makeToken(p, 'oncall', '--sign-in', '--scope', 'answer')}`,
    { token: null },
  );
  await send(shared, 'reject', { Cookie: signedIn.headers['set-cookie'][0].split(';')[0] });

  const { status, answers } = await p.json('show', id);
  expect([status, ...answers.map(({ by, option }) => `${by.name} ${option}`)]).toEqual([
    'decided',
    'lead approve',
    'oncall reject',
  ]);
});

test('validate refuses rules that cannot be met, or that a timer or a program could get round', async () => {
  const timer = { auto_advance: { option: 'approve', after: '1h' } };
  const gates = [
    { approvers: ['release', 'Lead'], approvals: 3 },
    { approvers: ['relase'] },
    { approvers: ['lead'], ...timer },
    { approvals: 2, answer_by: ['person', 'program'] },
    { inputs: { why: null }, ...timer },
    { inputs: { size: { choices: ['s', 'm'], default: 'xl' } } },
    { editable: 'nothing' },
    { approvers: ['release'], approvals: 2, auto_advance: { option: 'reject', after: '1h' } },
  ];
  const p = workflow(
    { steps: gates.map((keys) => ({ checkpoint: 'Go?', ...keys })) },
    { 'countersign.yaml': { groups: GROUPS } },
  );

  const { stdout } = await p.cli('validate', '--json');

  expect([...stdout.matchAll(/"rule": ?"([\w-]+)"/g)].map(([, rule]) => rule)).toEqual([
    'too-few-approvers',
    'unknown-group',
    'timer-with-approvers',
    'approver-not-person',
    'timer-needs-default',
    'wrong-type',
    'not-editable',
  ]);
});

test('whoever starts a run is told if that leaves its gate too few approvers', async () => {
  const me = userInfo().username;
  const p = workflow(
    { steps: [{ id: 'review', checkpoint: 'Go?', approvers: [me], prevent_self_review: true }] },
    { 'countersign.yaml': { notify: [{ command: 'cat > told.json', person: me }] } },
  );

  expect((await p.cli('run', 'main')).stdout).toContain('cannot get 1 approval');
  expect((await p.cli('inbox')).stdout).toContain('too few approvers');
  expect(JSON.parse(p.read('told.json')).title).toBe('main has too few approvers at "review"');
});
