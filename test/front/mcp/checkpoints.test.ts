import { expect, test } from 'vitest';
import { decide, park, REVISABLE } from '../../runtime/decisions/support.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { chooses, connect } from './support.ts';

const DOC = 'workflows/main/doc.txt';
const GATE = { id: 'review', checkpoint: 'Send it?' };
const REVIEW = { ...GATE, reviews: [{ file: 'doc.txt' }] };
const CONSENT = [{ text: 'A person approved it', consent: 'review' }];
const ERAS = [{ modern: false }, { modern: true }];

test.for(ERAS)("the reply to an elicitation is a person's answer on what it showed (%o)", async (era) => {
  const steps = [mark('draft'), { ...REVIEW, options: REVISABLE }, mark('send')];
  const p = workflow({ steps, outcomes: CONSENT }, { [DOC]: 'Dear all\x1b[2J' }).setClock();
  const replies = [chooses('revise'), chooses('revise', 'warmer'), chooses('approve')];
  const asked = [];
  const person = (question) => {
    asked.push(question);
    p.advanceClock(1000);
    return replies.shift();
  };
  const { call } = await connect(p, { ...era, person });
  const { id } = await call('start_run', { workflow: 'main' });

  const revised = await call('present_checkpoint', { session_index: id });
  const approved = await call('present_checkpoint', { session_index: id });

  expect(asked[0].message).toMatch(/│ Dear all\\x1b\[2J[\s\S]*Send it\?/);
  expect(asked[0].requestedSchema.properties.option.enum).toEqual(['approve', 'revise', 'reject']);
  expect(asked[1].message).toContain('"revise" needs a note');
  expect(revised).toMatchObject({ option: 'revise', note: 'warmer', run_now: { status: 'waiting' } });
  expect(approved).toMatchObject({
    presented: true,
    decided_by: { kind: 'person', channel: 'elicitation' },
    run_now: { status: 'succeeded', outcomes: [{ met: true }] },
  });
  expect(approved.id).not.toBe(revised.id);
  expect(p.marks()).toEqual(['draft', 'draft', 'send']);
});

test('without elicitation the caller gets the command, and nothing that it does presents or passes the gate', async () => {
  const p = workflow({ steps: [REVIEW, mark('send')] }, { [DOC]: 'Dear all' });
  const { call, refused } = await connect(p);
  const { id: session_index } = await call('start_run', { workflow: 'main' });
  const { checkpoint_handle } = await call('yield_checkpoint', { session_index, checkpoint_id: 'review' });

  const shown = await call('present_checkpoint', { checkpoint_handle });

  expect(shown).toMatchObject({ presented: false, content: [{ files: [{ text: 'Dear all' }] }] });
  expect(shown.command).toBe(`countersign -C ${p.root} show ${checkpoint_handle}`);
  expect((await p.json('approve', checkpoint_handle)).error.code).toBe('not_presented');
  await p.cli('show', checkpoint_handle);
  const respond = (args: object) => refused('respond_checkpoint', { session_index, option_id: 'approve', ...args });
  expect((await respond({})).code).toBe('person_required');
  for (const args of [{ auto_advance: true }, { condition_not_met: true }, { kind: 'person' }])
    expect((await respond(args)).code).toBe('bad_arguments');
  expect((await refused('resume_checkpoint', { session_index })).code).toBe('still_open');
  expect((await call('resume_run', { run: session_index })).status).toBe('waiting');
  expect(p.marks()).toEqual([]);

  await p.cli('approve', checkpoint_handle);
  expect(await call('resume_checkpoint', { session_index })).toMatchObject({
    option: 'approve',
    run_now: { status: 'succeeded' },
  });
});

test('only a reply that chooses an option shows that a person was there, or starts a timer', async () => {
  const soft = { ...GATE, auto_advance: { option: 'reject', after: '1h' } };
  const unheard = { 'countersign.yaml': { notify: [{ command: 'false' }] } };
  const p = workflow({ steps: [soft, mark('send')] }, unheard).withDefaultChannels();
  // Clients set their own variables for the servers that they start.
  p.env.CLAUDECODE = '1';
  const { decision: checkpoint_handle } = await park(p);
  const replies = [
    { action: 'cancel' },
    { action: 'decline' },
    { ...chooses('approve'), action: 'decline' },
    { action: 'accept' },
    { action: 'accept', content: {} },
    chooses(''),
  ];
  const first = await connect(p, { person: () => replies.shift() ?? first.kill() });

  const present = () => first.call('present_checkpoint', { checkpoint_handle });
  while (replies.length > 0)
    expect(await present()).toMatchObject({ status: 'open', presented: false, deadline: null });
  await expect(present()).rejects.toThrow(/closed/i);
  expect(await p.json('inbox')).toMatchObject([{ presented: false, deadline: null }]);

  expect(p.marks()).toEqual([]);
  const second = await connect(p, { person: () => chooses('approve') });
  expect((await second.call('present_checkpoint', { checkpoint_handle })).run_now.status).toBe('succeeded');
});

test('a reply that was never asked for, or is sent twice, answers nothing', async () => {
  const p = workflow({ steps: [GATE, { ...GATE, id: 'again' }, mark('send')] });
  const { run } = await park(p);
  const { client } = await connect(p, { modern: true, person: () => ({ action: 'cancel' }) });
  const present = (more: object) =>
    client.callTool(
      { name: 'present_checkpoint', arguments: { session_index: run }, ...more },
      { allowInputRequired: true },
    );
  const inputResponses = { answer: chooses('approve') };

  const { requestState } = await present({ inputResponses, requestState: 'made up' });
  expect(await p.json('inbox')).toMatchObject([{ step: 'review', presented: false }]);
  await present({ inputResponses, requestState });
  await present({ inputResponses, requestState });

  expect(await p.json('inbox')).toMatchObject([{ step: 'again', presented: false }]);
});

test('content that changes before or during a dialog is put to the person anew', async () => {
  const p = workflow({ steps: [REVIEW, mark('send')] }, { [DOC]: 'first' });
  const { decision } = await park(p);
  p.write({ [DOC]: 'second' });
  const seen = [];
  const person = ({ message }) => {
    seen.push(/│ (\w+)/.exec(message)[1]);
    if (seen.length === 1) p.write({ [DOC]: 'third' });
    return chooses('approve');
  };
  const { call } = await connect(p, { person });

  const { run_now } = await call('present_checkpoint', { checkpoint_handle: decision });

  expect(seen).toEqual(['second', 'third']);
  expect(run_now.decisions.map(({ status }) => status).sort()).toEqual(['decided', 'withdrawn', 'withdrawn']);
  expect(p.marks()).toEqual(['send']);
});

test('the person is not asked where their reply would not count, or the content would not fit', async () => {
  const p = workflow({ steps: [REVIEW] }, { [DOC]: 'long\n'.repeat(30_000) });
  const { decision: checkpoint_handle } = await park(p);
  const { call } = await connect(p, { person: () => chooses('approve') });

  const long = await call('present_checkpoint', { checkpoint_handle });
  expect(long).toMatchObject({ status: 'open', content: [{ files: [{ truncated: true }] }] });

  p.write({ 'countersign.yaml': { person_channels: ['tty'], public_url: 'https://ops.example.com' } });
  const barred = await call('present_checkpoint', { checkpoint_handle });
  expect(barred).toMatchObject({ status: 'open', link: `https://ops.example.com/decisions/${checkpoint_handle}` });
  expect(barred.next).toContain('does not count');
});

test('a soft gate defaults on time with no call, and a reply that comes after it is told so', async () => {
  const pause = { ...GATE, auto_advance: { option: 'approve', after: '30s' } };
  const p = workflow({ steps: [pause, mark('after')] }).setClock();
  const person = async () => {
    p.advanceClock(1000);
    await until(() => p.marks().length > 0);
    return chooses('reject');
  };
  const { call, refused } = await connect(p, { person });
  const { id: session_index } = await call('start_run', { workflow: 'main' });
  p.advanceClock(29_000);
  expect((await refused('resume_checkpoint', { session_index })).code).toBe('still_open');

  const late = await refused('present_checkpoint', { session_index });

  expect(late.message).toContain('already answered "approve" by the timer');
  expect(p.marks()).toEqual(['after']);
});

test('a reply that loses to an answer from elsewhere is told whose that was', async () => {
  const p = workflow({ steps: [GATE, mark('send')] });
  const { decision } = await park(p);
  const { refused } = await connect(p, { person: () => decide(p, decision, 'reject').then(() => chooses('approve')) });

  const lost = await refused('present_checkpoint', { checkpoint_handle: decision });

  expect(lost.message).toMatch(/already answered "reject" by .*\(person, cli\)/);
  expect(p.marks()).toEqual([]);
});

test("an agent's answer by run never lands on a newer question than it was shown", async () => {
  const p = workflow({ steps: [{ ...REVIEW, answer_by: ['person', 'agent'] }, mark('send')] }, { [DOC]: 'first' });
  const { run: session_index } = await park(p);
  const { call, refused } = await connect(p);
  await call('present_checkpoint', { session_index });
  p.write({ [DOC]: 'second' });
  const answer = { session_index, option_id: 'approve' };

  expect((await refused('respond_checkpoint', answer)).code).toBe('content_changed');
  expect((await refused('respond_checkpoint', answer)).code).toBe('withdrawn');

  await call('present_checkpoint', { session_index });
  expect((await call('respond_checkpoint', answer)).run_now.status).toBe('succeeded');
});
