import { expect, test } from 'vitest';
import { decide, park, REVISABLE } from '../../runtime/decisions/support.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { KEYS, terminal } from '../../support/terminal.ts';
import { until } from '../../support/wait.ts';

const { enter, down, up, interrupt } = KEYS;
const PROMPT = 'Decide later';
const GATE = { id: 'review', checkpoint: 'Send it?' };

test('a run on a terminal shows the content and asks, takes a note, and asks again after a revision', async (context) => {
  const p = workflow({
    steps: [
      { id: 'draft', run: 'printf "Dear all\\033[2J$NOTE\\n"', env: { NOTE: '${{ steps.review.note }}' } },
      { ...GATE, reviews: ['draft'], options: REVISABLE },
      mark('send'),
    ],
  });
  const screen = terminal(context, p, ['run', 'main']);

  await screen.sees('│ Dear all\\x1b[2J');
  await screen.sees(PROMPT);
  screen.type(down, enter);
  await screen.sees('Your note');
  screen.type('warmer', enter);
  await screen.sees('[2Jwarmer');
  await screen.sees(PROMPT);
  screen.type(enter);

  expect((await screen.done).code).toBe(0);
  expect(screen.raw()).not.toContain('\x1b[2J');
  expect(await p.json('inbox', '--all')).toMatchObject([
    { option: 'revise', note: 'warmer', presented: true, decided_by: { kind: 'person', channel: 'tty' } },
    { option: 'approve', presented: true, decided_by: { kind: 'person', channel: 'tty' } },
  ]);
  expect(p.marks()).toEqual(['send']);
});

test('an Enter pressed before the question answers nothing, and Ctrl-C leaves the gate open', async (context) => {
  const slow = 'touch "$STATE_DIR/began"; until [ -e go ]; do sleep 0.05; done';
  const p = workflow({ steps: [{ run: slow }, GATE, mark('send')] });
  const screen = terminal(context, p, ['run', 'main', '--wait']);
  await until(() => p.exists('.countersign/state/main/began'));
  screen.type('early', enter, enter);
  await screen.sees('early');
  p.write({ 'workflows/main/go': '' });

  await screen.sees(PROMPT);
  screen.type(interrupt);

  expect((await screen.done).code).toBe(130);
  expect(await p.json('inbox')).toMatchObject([{ status: 'open', presented: true }]);
  expect(p.marks()).toEqual([]);
});

test('leaving one gate for later still asks the others that are open, and then parks', async (context) => {
  const gates = ['left', 'right'].map((id) => ({ id, checkpoint: `Go ${id}?` }));
  const p = workflow({ steps: [{ parallel: 2, steps: gates }] });
  const screen = terminal(context, p, ['run', 'main']);

  await screen.sees(PROMPT);
  screen.type(up, enter);
  await screen.sees('Go right?');
  await screen.sees(PROMPT);
  screen.type(enter);

  expect((await screen.done).code).toBe(3);
  expect(await p.json('inbox')).toMatchObject([{ step: 'left' }]);
});

test('the prompt gives way to the timer, and with --wait "later" stays for an answer from elsewhere', async (context) => {
  const pause = { id: 'pause', checkpoint: 'Pause?', auto_advance: { option: 'approve', after: '30s' } };
  const p = workflow({ steps: [pause, GATE, mark('send')] }).setClock();
  const screen = terminal(context, p, ['run', 'main', '--wait']);

  await screen.sees('the timer chooses "approve" in 30s');
  await screen.sees(PROMPT);
  p.advanceClock(30_000);
  await screen.sees('"approve" by the timer');
  await screen.sees(PROMPT);
  screen.type(up, enter);
  const [open] = await p.json('inbox');
  await decide(p, open.id, 'approve');

  expect((await screen.done).code).toBe(0);
  expect(screen.text()).toContain('(person, cli)');
});

test('an answer typed for a gate that nobody has seen shows it first, and Enter alone does not confirm', async (context) => {
  const p = workflow({ steps: [GATE, mark('send')] });
  const [first, second] = [await park(p), await park(p)];

  const hesitant = terminal(context, p, ['approve', first.decision]);
  await hesitant.sees('Send it?');
  await hesitant.sees('Answer "approve"?');
  hesitant.type(enter);
  expect((await hesitant.done).code).toBe(5);
  expect(p.marks()).toEqual([]);

  const sure = terminal(context, p, ['approve', second.decision]);
  await sure.sees('Answer "approve"?');
  sure.type('y');
  expect((await sure.done).code).toBe(0);
  expect(p.marks()).toEqual(['send']);
});

test('a key that was typed ahead confirms nothing, even on a machine that stalls', async (context) => {
  const stalling = `const { prototype } = require('node:tty').ReadStream;
    const { setRawMode } = prototype;
    const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    while (!require('node:fs').existsSync('typed')) stall(10);
    prototype.setRawMode = function (isRaw) {
      if (isRaw) queueMicrotask(() => stall(100));
      return setRawMode.call(this, isRaw);
    };`;
  const p = workflow({ steps: [GATE, mark('send')] }, { 'stalling.cjs': stalling });
  const { decision } = await park(p);
  p.env.NODE_OPTIONS = '--require ./stalling.cjs';

  const screen = terminal(context, p, ['approve', decision]);
  screen.type('y');
  await screen.sees('y');
  p.write({ typed: '' });
  await screen.sees('Answer "approve"?');
  screen.type(enter);

  expect((await screen.done).code).toBe(5);
  expect(p.marks()).toEqual([]);
});

test('long content goes through the pager, with its diff in colour, and an edit meanwhile has the gate asked again', async (context) => {
  const diff = (word: string) => ({ 'workflows/main/change.diff': `-old\n${`+${word}\n`.repeat(60)}` });
  const p = workflow({ steps: [{ ...GATE, reviews: [{ file: 'change.diff' }] }, mark('send')] }, diff('new'));
  p.env.PAGER = 'tee paged';
  const screen = terminal(context, p, ['run', 'main']);
  await screen.sees(PROMPT);
  expect(p.read('paged')).toContain('\x1b[32m+new');

  p.write(diff('newer'));
  screen.type(enter);
  await screen.sees('this answer is not recorded');
  await screen.sees('+newer');
  await screen.sees(PROMPT);
  expect(p.marks()).toEqual([]);
  screen.type(enter);

  expect((await screen.done).code).toBe(0);
  expect(await p.json('inbox', '--all')).toMatchObject([{ status: 'withdrawn' }, { option: 'approve' }]);
});
