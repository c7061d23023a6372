import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { decisionLink } from '../../../src/runtime/decisions/link.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { serve, type TestServer } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { atGate, refusal } from './support.ts';

const NOW = Date.parse('2030-01-07T09:00:00Z');
const PHONE = { token: null, headers: { Host: 'ops.example.com' } };
const PRIVATE = /Good|holder|the letter|letter\.md|Dear|board|to\.txt|Send it|approve/;
const HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(1)></textarea></pre><form action=//x>';

function reviewing(files = {}, keys = {}, settings = {}) {
  const options = [
    { id: 'approve', label: 'Send it', then: 'continue' },
    { id: 'reject', then: 'stop', note: 'required' },
  ];
  const draft = { id: 'draft', run: 'cp drafts/* "$STEP_OUTPUT_DIR"; echo "$KEY"', secrets: ['KEY'] };
  const gate = { id: 'gate', checkpoint: 'Send the letter?', reviews: ['draft', { file: 'to.txt' }], options, ...keys };
  return workflow(
    { steps: [draft, gate, mark('send')] },
    {
      'countersign.yaml': { public_url: 'https://ops.example.com', ...settings },
      '.env': 'KEY=hunter2-very-secret\n',
      'workflows/main/to.txt': 'The board',
      'workflows/main/drafts/letter.md': 'Dear **all**',
      ...files,
    },
  ).setClock(NOW);
}

/** Made outside the server, as the process that sends a notice makes it. */
async function linkTo(p: TestProject, decision: string, now = NOW) {
  const app = await openApp(findProject(p.root), { environment: p.env, clock: { now: () => now } });
  const { origin, pathname, search } = new URL(await decisionLink(app, decision).finally(app.close));
  expect(origin).toBe('https://ops.example.com');
  return pathname + search;
}

function submit(server: TestServer, link: string, page: string, fields: object) {
  const receipt = /name="receipt" value="(\w+)"/.exec(page)?.[1] ?? '';
  return server.post(link, String(new URLSearchParams({ receipt, ...fields })), PHONE);
}

test("one link's page does not stand in for another's", async () => {
  const p = reviewing();
  const { server, decision } = await atGate(p);
  const [opened, unopened] = [await linkTo(p, decision), await linkTo(p, decision, NOW + 1000)];
  const { text } = await server.get(opened, PHONE);

  expect((await submit(server, unopened, text, { option: 'approve' })).status).toBe(409);
  expect((await submit(server, opened, text, { option: 'approve' })).status).toBe(303);
});

test('a link shows the content, a GET records nothing, and its form answers as a person', async () => {
  const p = reviewing();
  const { server: first, run, decision, path } = await atGate(p);
  const link = await linkTo(p, decision);
  await first.stop();
  const server = await serve(p);

  const { text } = await server.get(link, PHONE);
  await server.get(`${link}&option=approve`, PHONE);
  expect(text).toMatch(/Send the letter\?.*\*\*\*.*<strong>all<\/strong>.*The board/s);
  expect(text).not.toContain('hunter2');
  expect(refusal(await submit(server, link, '', { option: 'approve' }))).toEqual([409, 'not_presented']);
  expect((await submit(server, link, text, { option: 'reject' })).text).toContain('needs a note.');
  expect((await server.get(path)).json).toMatchObject({ status: 'open', presented: false });

  const sent = await submit(server, link, text, { option: 'approve', note: 'Good\r\nwork' });
  expect(sent.status).toBe(303);

  const decided = {
    option: 'approve',
    note: 'Good\nwork',
    presented: true,
    decided_by: { kind: 'person', channel: 'web' },
  };
  expect((await server.get(path)).json).toMatchObject(decided);
  expect([(await server.settled(run)).status, p.marks()]).toEqual(['succeeded', ['send']]);
  const again = (page: string) => submit(server, link, page, { option: 'approve', note: 'Good\r\nwork' });
  expect([(await again(text)).headers.location, (await again('')).status]).toEqual([sent.headers.location, 409]);
  const late = await submit(server, link, text, { option: 'reject', note: 'No' });
  const confirmation = await server.get(link.split('?')[0] + sent.headers.location, PHONE);
  const reopened = await server.get(`${link}&answered=1`, PHONE);
  expect([late.status, late.text]).toEqual([409, expect.stringContaining('Your answer was not recorded')]);
  expect(confirmation.text).toContain('Your answer was recorded');
  expect(reopened.text).toContain('Already answered');
  const others = [
    await submit(server, link, text, { option: 'aprove' }),
    await server.get(`${link}&item=1&file=0`, PHONE),
  ];
  for (const reply of [late, confirmation, reopened, ...others]) expect(reply.text).not.toMatch(PRIVATE);
  expect(JSON.stringify(server.log)).not.toContain(link.split('.').at(-1));
});

test.for(['draft/letter.md', { file: 'to.txt' }])('a correction sent twice is one answer: %j', async (editable) => {
  const p = reviewing({}, { editable });
  const { server, decision } = await atGate(p);
  const link = await linkTo(p, decision);
  const { text: page } = await server.get(link, PHONE);
  const send = async (text: string) => (await submit(server, link, page, { option: 'approve', text })).status;

  expect([await send('Dear\r\nboard'), await send('Dear\r\nboard'), await send('Dear\r\nall')]).toEqual([
    303, 303, 409,
  ]);
});

test('a link grants nothing else, and ends when it expires or links are revoked', async () => {
  const p = reviewing();
  const { server, decision } = await atGate(p);
  const other = (await server.run()).decisions[0].id;
  const link = await linkTo(p, decision);
  const key = link.split('key=')[1];
  const statusOf = async (path: string, token = null) => (await server.get(path, { ...PHONE, token })).status;

  expect((await server.get(link, PHONE)).headers['set-cookie']).toBeUndefined();
  expect((await server.get(`${link}&item=1&file=0`, PHONE)).text).toBe('The board');
  const refused = [
    link.replace(decision, other),
    link.replace('key=1', 'key=2'),
    link.slice(0, -1),
    `/?token=${key}`,
    `/api/status?key=${key}`,
  ];
  for (const path of refused) expect(await statusOf(path)).toBe(401);
  expect(await statusOf('/api/status', key)).toBe(401);

  p.advanceClock(7 * 24 * 3600 * 1000 - 1);
  expect(await statusOf(link)).toBe(200);
  p.advanceClock(1);
  expect(await statusOf(link)).toBe(410);
  p.setClock(NOW);
  await p.cli('token', 'revoke', '--links');
  expect([await statusOf(link), await statusOf(await linkTo(p, decision))]).toEqual([401, 200]);
});

test('whatever a step wrote stays text on the page', async () => {
  const drafts = {
    'a.md': `${HOSTILE}\n\n<pre>${HOSTILE}\n\n[go](javascript:alert(1)) ![x](http://other.example/x.png) \`${HOSTILE}\`\n\n\`\`\`"><script>\n${HOSTILE}\n\`\`\``,
    'b.csv': `name,${HOSTILE}\n1,${HOSTILE}`,
    'c.diff': `+${HOSTILE}`,
    '"><script>.png': HOSTILE,
  };
  const files = Object.fromEntries(
    Object.entries(drafts).map(([name, text]) => [`workflows/main/drafts/${name}`, text]),
  );
  const options = [
    { id: 'go', label: HOSTILE, then: 'continue' },
    { id: 'no', then: 'stop' },
  ];
  const p = reviewing(files, { checkpoint: `${HOSTILE}\n\u202e${HOSTILE}`, options });
  const { server, decision } = await atGate(p);
  const link = await linkTo(p, decision);

  const open = await server.get(link, PHONE);
  const refused = await submit(server, link, open.text, { option: `not ${HOSTILE}`, note: HOSTILE });

  for (const { text, headers } of [open, refused]) {
    expect(text).toContain('&lt;script&gt;');
    expect(text).not.toMatch(/<script|<img src=[^"]|<form action|(href|src)="(?!\?key=|data:,)|\u202e/);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-/);
  }
});

test('text that cannot be seen is spelt out for whoever signs it, on a phone and on a terminal', async () => {
  const hidden = 'Pay\u200b 10\u{e0030}';
  const p = reviewing({ 'workflows/main/to.txt': hidden, 'workflows/main/drafts/letter.md': 'Pay &#x202e;01&rlm;' });
  const { server, decision } = await atGate(p);

  const { text } = await server.get(await linkTo(p, decision), PHONE);
  expect(text).toContain('Pay⟨U+200B⟩ 10⟨U+E0030⟩');
  expect(text).toContain('<p>Pay ⟨U+202E⟩01&amp;rlm;</p>');
  expect((await p.cli('show', decision)).stdout).toContain('Pay\\u200b 10\\udb40\\udc30');
  expect((await p.json('show', decision)).content[1].files[0].text).toBe(hidden);
});

test('content that changes under an open page takes no answer, and is asked again', async () => {
  const p = reviewing();
  const { server, decision, path } = await atGate(p);
  const link = await linkTo(p, decision);
  const { text: before } = await server.get(link, PHONE);
  p.write({ 'workflows/main/to.txt': 'Everyone' });

  expect((await server.get(link, PHONE)).text).not.toContain('name="option"');
  const { text: withdrawn } = await submit(server, link, before, { option: 'approve' });
  expect(withdrawn).toMatch(new RegExp(`Withdrawn.*not recorded.*asked again.*href="/decisions/${decision}"`, 's'));
  expect(withdrawn).not.toMatch(PRIVATE);
  const next = await linkTo(p, await until(async () => (await server.get(path)).json.successor));
  expect(refusal(await submit(server, next, before, { option: 'approve' }))).toEqual([409, 'not_presented']);
  p.write({ 'workflows/main/to.txt': 'Nobody' });
  await submit(server, next, (await server.get(next, PHONE)).text, {});

  expect((await server.get(next, PHONE)).text).toContain('Withdrawn');
  expect(p.marks()).toEqual([]);
});

test('where the web is no channel for a person, the page says so and offers no form', async () => {
  const p = reviewing({}, {}, { person_channels: ['tty'] });
  const { server, decision } = await atGate(p);

  const { text } = await server.get(await linkTo(p, decision), PHONE);

  expect([text.includes('person_channels'), text.includes('<form')]).toEqual([true, false]);
});
