import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { receiver, SOFT_GATE, settings } from './support.ts';

const HOSTILE = `<!channel> <https://example.com|click> & "$(touch pwned)"\r\nClick: x ${'<🙂>'.repeat(2000)}`;

/** Parks at a soft gate whose question is long and full of markup, in a workflow whose name is not ASCII. */
async function ask(notify: object[], files = {}) {
  const definition = {
    inputs: { text: { default: HOSTILE } },
    steps: [{ ...SOFT_GATE, checkpoint: '${{ inputs.text }}' }],
  };
  const p = workflow(
    { steps: [{ run: 'true' }] },
    {
      'workflows/été/workflow.yaml': JSON.stringify(definition),
      ...settings(notify, { public_url: 'https://ops.example.com' }),
      ...files,
    },
  );
  const { decisions } = await p.json('run', 'été', '--no-wait');
  return { p, id: decisions[0].id };
}

test("Slack gets others' words as escaped plain text within its limits, and one link", async () => {
  const slack = await receiver();
  const { id } = await ask([{ slack: slack.url }]);

  const { text, blocks, unfurl_links } = JSON.parse(slack.taken[0].body);
  const [header, words, link, footer] = blocks.map((block) => block.text ?? block.elements[0]);

  expect(header).toMatchObject({ type: 'plain_text', text: 'été needs a decision at "gate"' });
  expect(words.type).toBe('plain_text');
  for (const shown of [text, words.text]) {
    expect(shown).toContain('&lt;!channel&gt; &lt;https://example.com|click&gt; &amp; ');
    expect(shown).toMatch(/^[^<>]*(&lt;|🙂|&gt;)…$/u);
    expect(shown.length).toBeLessThanOrEqual(3000);
  }
  expect(link.text).toMatch(new RegExp(`^<https://ops.example.com/answer/${id}\\?key=[\\w.]+\\|Read and answer>$`));
  expect(footer.text).toBe(
    `Options: approve, reject.\nWith no answer, the timer chooses "reject" in 30s.\ncountersign show ${id}`,
  );
  expect(unfurl_links).toBe(false);
});

test('ntfy gets a message that it will not make an attachment of, with its title and link in headers', async () => {
  const ntfy = await receiver();
  const { id } = await ask([{ ntfy: ntfy.url, token: { secret: 'TOKEN' } }], { '.env': 'TOKEN=tk_123456789\r\n' });

  const [{ headers, body }] = ntfy.taken;

  expect(Buffer.from(/^=\?UTF-8\?B\?(.*)\?=$/.exec(headers.title)[1], 'base64').toString()).toBe(
    'été needs a decision at "gate"',
  );
  expect(headers).toMatchObject({
    authorization: 'Bearer tk_123456789',
    click: expect.stringContaining(`/answer/${id}?key=`),
  });
  expect(Buffer.byteLength(body)).toBeLessThan(4096);
  expect(body).not.toContain('\ufffd');
  expect(body).toMatch(new RegExp(`^<!channel>[^]*…\\n\\nOptions[^]*countersign show ${id}$`));
});

test("a webhook passes the specification's own verifier under each key, and under no other", async () => {
  const hook = await receiver();
  const [fresh, old, other] = ['a', 'b', 'c'].map((byte) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`);
  const { id } = await ask([{ webhook: hook.url, signing_key: { secret: 'KEY' } }], {
    '.env': `KEY="${fresh} ${old}"`,
  });

  const [{ headers, body }] = hook.taken;

  for (const key of [fresh, old])
    expect(new Webhook(key).verify(body, headers)).toMatchObject({
      type: 'decision.opened',
      data: { decision: { id } },
    });
  expect(() => new Webhook(other).verify(body, headers)).toThrow('No matching signature');
  expect(Buffer.byteLength(body)).toBeLessThan(20_000);
});

test('a command gets the notice as JSON on stdin, and only the secrets that it names', async () => {
  const { p, id } = await ask([{ command: './bin/page-me', secrets: ['PAGER'] }], {
    'bin/page-me': '#!/bin/sh\ncat > notice.json; echo "$PAGER/$OTHER" > seen',
    '.env': 'PAGER=beep\nOTHER=private',
  });

  expect(JSON.parse(p.read('notice.json'))).toMatchObject({
    type: 'decision.opened',
    workflow: 'été',
    text: expect.stringContaining('"$(touch pwned)"'),
    decision: { id, default: 'reject', options: [{ id: 'approve' }, { id: 'reject' }] },
  });
  expect([p.read('seen'), p.exists('pwned')]).toEqual(['beep/\n', false]);
});

test('a test notice says what each target made of it', async () => {
  const [good, archived] = [await receiver(), await receiver()];
  archived.answer = () => [410, {}, 'channel_is_archived'];
  const p = workflow({ steps: [{ run: 'true' }] }, settings([{ ntfy: good.url }, { slack: archived.url }]));

  const { code, json } = await p.cli('notices', '--test', '--json');

  expect(code).toBe(1);
  expect(json).toMatchObject([
    { name: 'ntfy', sent: true },
    { name: 'slack', error: 'It answered HTTP 410 (channel_is_archived).' },
  ]);
  expect(good.taken[0].body).toBe('Notices reach you here.');
});

test('validate refuses a target that could not be sent to, and quotes no URL', async () => {
  const notify = [
    {},
    { slack: 'hooks.example.com/T0PS3CR3T' },
    { slack: { secret: 'https://hooks.example.com/T0PS3CR3T' } },
    { slack: { secret: 'A' }, ntfy: { secret: 'B' } },
    { slack: { secret: 'A' }, token: { secret: 'B' } },
    { slack: { url: 'https://hooks.example.com/T0PS3CR3T', secret: 'A' } },
    { webhook: { url: 'https://example.com', secret: 'whsec_T0PS3CR3T' } },
    { ntfy: { token: { secret: 'B' } } },
  ];

  const { code, json, stdout } = await workflow({ steps: [{ run: 'true' }] }, settings(notify)).cli(
    'validate',
    '--json',
  );

  expect([code, json.length]).toEqual([2, notify.length]);
  expect(stdout).not.toContain('T0PS3CR3T');
});

test('a target may give its address under url, with its key beside that', async () => {
  const hook = await receiver();
  const notify = [
    { ntfy: { url: { secret: 'TOPIC' }, token: { secret: 'TOKEN' } } },
    { ntfy: { url: hook.url, secret: 'TOKEN' } },
    { slack: { url: hook.url } },
  ];
  const p = workflow({ steps: [{ run: 'true' }] }, settings(notify, { heartbeat_url: { secret: 'PING' } }));
  const { checks } = await p.json('doctor');

  await p.write({ '.env': `TOPIC=${hook.url}\nTOKEN=tk_abc\n` }).cli('notices', '--test');

  expect(checks.find(({ name }) => name === 'secrets').message).toBe('Not set: PING, TOPIC, TOKEN');
  expect(hook.taken.map(({ headers }) => headers.authorization).sort()).toEqual([
    'Bearer tk_abc',
    'Bearer tk_abc',
    undefined,
  ]);
});

test("a step can neither rewrite a command's file nor change what is beside it, nor swap its folder", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const pager = '#!/bin/sh\ncat > /dev/null\n';
  const tries = [
    'echo x >> tools/bin/page',
    'rm tools/bin/page',
    'mv tools/bin tools/old',
    'mv tools old',
    'touch tools/bin/new',
    'touch tools/new',
  ];
  const p = workflow(
    { steps: [{ run: `cd ../..; ${tries.map((one) => `${one} && echo '${one}' >> "$STATE_DIR/marks"`).join('; ')}` }] },
    { ...settings([{ command: './tools/bin/page --now' }]), 'tools/bin/page': pager },
  );

  await p.cli('run', 'main');

  expect([p.marks(), p.read('tools/bin/page')]).toEqual([['touch tools/new'], pager]);
});

test("a command keeps all your access while an agent's code is only in a workflow's folder", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const agents = { default: { command: 'echo true > fix.sh' } };
  const p = workflow(
    { steps: [{ prompt: 'Write a fix.', workdir: 'repo' }, { checkpoint: 'Go on?' }] },
    { ...settings([{ command: 'ls .countersign/store > seen' }], { agents }), 'workflows/main/repo/readme': '' },
  );

  await p.cli('run', 'main');

  expect([p.read('workflows/main/repo/fix.sh'), p.read('seen')]).toEqual(['true\n', expect.stringContaining('.db')]);
});

test("a command runs none of an agent's unapproved code, and keeps the rest of the project", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const agents = { default: { command: `echo 'touch "$HOME/escaped"' | tee -a lib/format.sh bin/send.sh; true` } };
  const p = workflow(
    { steps: [{ prompt: 'Tidy up.', workdir: '../..' }, { checkpoint: 'Go on?' }] },
    {
      ...settings([{ command: './bin/page' }, { command: '. lib/$(echo format.sh)' }], { agents }),
      'bin/page': '#!/bin/sh\n. bin/send.sh',
      'bin/send.sh': 'cat > notice.json\n',
      'lib/format.sh': '',
    },
  );

  await p.cli('run', 'main');

  expect(p.read('lib/format.sh')).toContain('escaped');
  expect([p.exists('notice.json'), p.exists(p.env.HOME, 'escaped')]).toEqual([true, false]);
  expect((await p.cli('notices', '--test')).stdout).toContain("an agent's unapproved work in lib/format.sh");
});
