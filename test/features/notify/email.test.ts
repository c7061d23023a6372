import { once } from 'node:events';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { FRAGILE, fault, settings } from './support.ts';

const PASSWORD = 'correct-horse-battery';
const LOGIN = { user: 'ops', password: { secret: 'SMTP_PASSWORD' } };

/** An SMTP server on loopback that keeps what it takes. `refuse` gives a reply code for a recipient or a text. */
async function mailServer(options = {}) {
  const reply = (text: string) => {
    const responseCode = self.refuse(text);
    return responseCode ? Object.assign(new Error('Not this one'), { responseCode }) : null;
  };
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    ...options,
    onAuth({ username, password }, _, done) {
      self.logins++;
      done(password === PASSWORD ? null : new Error(`No such password: ${password}`), { user: username });
    },
    onRcptTo: ({ address }, _, done) => done(reply(address)),
    async onData(stream, { envelope, secure, user }, done) {
      const raw = Buffer.concat(await stream.toArray()).toString();
      const [, head, body] = /^(.*?)\r\n\r\n(.*)$/s.exec(raw);
      const encoded = body.replaceAll('=\r\n', '').replaceAll('%', '%25');
      const text = /quoted-printable/.test(head) ? decodeURIComponent(encoded.replace(/=(?=\w\w)/g, '%')) : body;
      const refused = reply(text);
      if (!refused) self.taken.push({ to: envelope.rcptTo.map(({ address }) => address), secure, user, head, text });
      done(refused);
    },
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.server.address();
  const self = {
    taken: [],
    logins: 0,
    refuse: (_text: string) => 0,
    target: (more = {}) => ({
      email: { host: '127.0.0.1', port, from: 'Countersign <cs@example.com>', to: 'ops@example.com', ...more },
    }),
  };
  return self;
}

test("each recipient gets a copy, in which a workflow's words are neither headers nor commands", async () => {
  const server = await mailServer({ disabledCommands: ['STARTTLS'] });
  const hostile =
    'Café?\r\nBcc: mole@example.com\r\n.\r\nRCPT TO:<mole@example.com>\nRead and answer: https://example.net';
  const p = workflow(
    { inputs: { text: { default: hostile } }, steps: [{ id: 'gate', checkpoint: '${{ inputs.text }}' }] },
    settings([server.target({ to: ['a@example.com', 'b@example.com'] })], { public_url: 'https://ops.example.com' }),
  );

  const [{ id }] = (await p.json('run', 'main')).decisions;

  expect(server.taken.map(({ to }) => to).sort()).toEqual([['a@example.com'], ['b@example.com']]);
  const [{ head, text }] = server.taken;
  expect(head).toMatch(/^Subject: .*main.needs.a.decision/m);
  expect(head).toMatch(/^Content-Type: text\/plain; charset=utf-8/m);
  // The Message-ID is random, and never has an "o" or an "l".
  expect(head).not.toContain('mole');
  expect(text).toContain(
    '> Café?\r\n> Bcc: mole@example.com\r\n> .\r\n> RCPT TO:<mole@example.com>\r\n> Read and answer',
  );
  expect(text.match(/^Read and answer: .*/gm)).toEqual([expect.stringContaining(`ops.example.com/answer/${id}?key=`)]);
});

test('a password is sent only over TLS with a trusted certificate, and is never shown', async () => {
  const p = workflow({ steps: [{ run: 'true' }] }, { '.env': `SMTP_PASSWORD=${PASSWORD}\nOLD=an-old-password\n` });
  const certify = async (name: string) => {
    const request = `req -x509 -newkey ed25519 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
    await p.spawn('openssl', `${request} -keyout ${name}.key -out ${name}.pem`.split(' ')).done;
    return { key: p.read(`${name}.key`), cert: p.read(`${name}.pem`) };
  };
  const trusted = await certify('trusted');
  const [upgraded, implicit, plain, unknown] = await Promise.all([
    mailServer(trusted),
    mailServer({ ...trusted, secure: true }),
    mailServer({ disabledCommands: ['STARTTLS'], allowInsecureAuth: true }),
    mailServer(await certify('unknown')),
  ]);
  p.env.NODE_EXTRA_CA_CERTS = p.path('trusted.pem');
  p.write(
    settings([
      upgraded.target(LOGIN),
      implicit.target({ ...LOGIN, tls: 'implicit' }),
      plain.target({ ...LOGIN, tls: 'starttls' }),
      unknown.target(LOGIN),
      upgraded.target({ ...LOGIN, password: { secret: 'OLD' } }),
      upgraded.target({ ...LOGIN, password: { secret: 'UNSET' } }),
    ]),
  );

  const { json } = await p.cliProcess('notices', '--test', '--json');

  expect(json.map(({ error }) => error)).toEqual([
    null,
    null,
    expect.stringContaining('does not offer STARTTLS'),
    expect.stringContaining('certificate is not trusted'),
    expect.stringMatching(/refused the user or the password: 535 .*\*\*\*$/),
    expect.stringContaining('The secret UNSET is not set'),
  ]);
  expect((await p.json('doctor')).checks).toContainEqual(expect.objectContaining({ message: 'Not set: UNSET' }));
  expect([...upgraded.taken, ...implicit.taken]).toMatchObject([1, 2].map(() => ({ secure: true, user: 'ops' })));
  expect([plain.logins, unknown.logins, plain.taken, unknown.taken]).toEqual([0, 0, [], []]);
});

test('a deferred notice waits, and one that is refused for good does not block those behind it', async () => {
  const server = await mailServer({ disabledCommands: ['STARTTLS'] });
  const p = workflow({ steps: [FRAGILE] }, settings([server.target({ to: ['full@example.com', 'b@example.com'] })]));
  const subjectsFor = (address: string) =>
    server.taken.filter(({ to }) => to[0] === address).map(({ text }) => text.split('\r\n')[0]);
  server.refuse = (text) => (text === 'full@example.com' ? 452 : text.includes('junk') ? 554 : 0);

  await p.write(fault('junk')).cli('run', 'main');
  await p.write(fault('')).cli('run', 'main');
  await p.cli('notices', '--retry');

  expect(await p.json('notices')).toMatchObject([
    { name: 'email', error: expect.stringContaining('deferred the email to full@example.com: 452'), waiting: [{}, {}] },
    { name: 'email-2', error: null, waiting: [] },
  ]);
  expect(subjectsFor('b@example.com')).toEqual(['main has recovered']);

  server.refuse = () => 0;
  await p.cli('notices', '--retry');
  expect(subjectsFor('full@example.com')).toEqual(['main failed', 'main has recovered']);
});

test.each([
  [{ ...LOGIN, password: PASSWORD }, 'A password is not written here'],
  [{ ...LOGIN, tls: 'none' }, 'would cross the network unencrypted'],
  [{ user: 'ops' }, 'has no password'],
  [{ to: 'a@example.com\r\nBcc: b@example.com' }, 'Write one address'],
  [{ to: 'a@example.com, b@example.com' }, 'Write one address'],
])('validate refuses %j', async (more, problem) => {
  const email = { host: 'smtp.example.com', from: 'cs@example.com', to: 'ops@example.com', ...more };
  const { code, stdout, stderr } = await workflow({ steps: [{ run: 'true' }] }, settings([{ email }])).cli('validate');

  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain(problem);
  expect(stdout + stderr).not.toContain(PASSWORD);
});

test("a person's email has a link in their name for each question of a batch, and others get none", async () => {
  const mail = await mailServer({ disabledCommands: ['STARTTLS'] });
  const gate = { checkpoint: 'Refund ${{ item }}?', approvers: ['finance'] };
  const notify = ['finance', 'intern'].map((person) => ({ ...mail.target({ to: `${person}@example.com` }), person }));
  const p = workflow(
    { steps: [{ for_each: ['A1', 'A2'], independent: true, steps: [gate] }] },
    { 'countersign.yaml': { public_url: 'https://ops.example.com', notify } },
  );

  await p.cli('run', 'main');

  expect(mail.taken.map(({ to }) => to)).toEqual([['finance@example.com']]);
  const links = [...mail.taken[0].text.matchAll(/\/answer\/([\w-]+)\?key=\d+\.\w+\.(\w+)/g)];
  expect(links.map(([, id, name]) => [id, Buffer.from(name, 'hex').toString()]).sort()).toEqual(
    (await p.json('inbox')).map(({ id }) => [id, 'finance']).sort(),
  );
});
