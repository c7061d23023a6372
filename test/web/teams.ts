import { expect, test } from 'vitest';
import { makeToken } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { until } from '../support/wait.ts';
import { expectAccessible, follow, newTab, open, PHONE, press, see } from './support.ts';

test('one approver fills in the form and corrects the draft on a phone, and another approves the same in the console', async () => {
  const review = {
    id: 'review',
    checkpoint: 'Refund these orders?',
    reviews: ['draft'],
    editable: 'draft',
    approvers: ['lead', 'finance'],
    approvals: 2,
    inputs: {
      orders: { type: 'array', choices: ['A1', 'A2', '<b>A3</b>'], description: 'The orders to refund' },
      limit: { default: 100 },
      tell: { default: true },
    },
  };
  const send = { run: 'cat > "$STATE_DIR/marks"', stdin: '${{ steps.draft.text }}\n${{ steps.review.json }}' };
  const p = workflow(
    { steps: [{ id: 'draft', run: 'echo Sory for the delay.' }, review, send] },
    {
      'countersign.yaml': {
        public_url: 'https://ops.example.com',
        notify: [{ command: 'cat > notice.json', person: 'lead' }],
      },
    },
  );
  await p.cli('run', 'main');
  const server = await serve(p);
  const token = await makeToken(p, 'finance', '--sign-in', '--scope', 'answer');

  const phone = await newTab(server, PHONE);
  await phone.goto(JSON.parse(p.read('notice.json')).url.replace('https://ops.example.com', ''));
  await phone.getByText('Correct draft').click();
  await phone.getByLabel('Your version').fill('Sorry for the delay.');
  await phone.getByLabel('<b>A3</b>').check();
  await phone.getByLabel('limit').fill('lots');
  await phone.getByLabel('limit').press('Enter');
  await press(phone, /^Approve/);
  await see(phone, 'The input "limit" must be a number');
  await expectAccessible(phone);
  await phone.getByLabel('limit').fill('50');
  await press(phone, /^Approve/);
  await see(phone, 'Approved by lead. It needs 1 more approval from finance.');

  const page = await open(server, '/decisions?status=mine', { token });
  await follow(page, /Refund these orders/);
  await see(page, 'Sorry for the delay.');
  await page.getByLabel('A1').check();
  await page.getByRole('radio', { name: /^Approve/ }).check();
  await press(page, 'Answer: Approve');
  await see(page, 'must be the same');
  await page.getByLabel('A1').uncheck();
  await press(page, 'Answer: Approve');

  await until(() => p.marks().length === 2, 'the last step');
  expect([p.marks()[0], JSON.parse(p.marks()[1])]).toEqual([
    'Sorry for the delay.',
    { orders: ['<b>A3</b>'], limit: 50, tell: true },
  ]);
});

test('a draft is corrected in the console', async () => {
  const p = workflow({
    steps: [
      { id: 'draft', run: 'echo Helo' },
      { checkpoint: 'Send it?', reviews: ['draft'], editable: 'draft' },
      { run: 'cat > "$STATE_DIR/marks"', stdin: '${{ steps.draft.text }}' },
    ],
  });
  const server = await serve(p);
  const page = await open(server, `/decisions/${(await server.run()).decisions[0].id}`);

  await press(page, 'Correct it');
  await page.getByLabel('Your approval is of this text').fill('Hello');
  await page.getByRole('radio', { name: /^Approve/ }).check();
  await press(page, 'Answer: Approve');

  await until(() => p.marks().length > 0, 'the last step');
  expect(p.marks()).toEqual(['Hello']);
});
