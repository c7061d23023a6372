import { createPrivateKey } from 'node:crypto';
import { expect, test } from 'vitest';
import { signEnvelope } from '../../../src/features/receipts/model/envelope.ts';
import { connect } from '../../front/mcp/support.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { serve, type TestServer } from '../../support/serve.ts';
import { openDecision } from '../../support/steps.ts';
import { terminal } from '../../support/terminal.ts';
import { receiver } from '../notify/support.ts';
import { authenticator } from './authenticator.ts';
import { sha256, statementOf, verify } from './support.ts';

const SITE = 'https://ops.example.com';
const DRAFT = { id: 'draft', run: 'echo first' };
const GATE = { id: 'review', checkpoint: 'Send workflows/main?', reviews: ['draft'], signed: true };

/** A browser that is signed in under a name. `post` gives the reply's body, or the code of its error. */
async function signedIn(p: TestProject, server: TestServer, name: string) {
  const cookie = await server.signIn((await p.json('token', 'create', name, '--sign-in', '--scope', 'answer')).token);
  const post = async (path: string, body = {}) => {
    const { json } = await server.post(`/api${path}`, body, cookie);
    return json.error?.code ?? json;
  };
  const enrolFirst = async () => {
    const { code } = await p.json('passkey', 'invite', name);
    const device = authenticator(SITE);
    await post('/passkeys', { ...device.create(await post('/passkeys/begin', { code })), code, label: 'Phone' });
    return device;
  };
  return { post, enrolFirst };
}

test('a cookie alone enrols nothing: it needs a code at first, and later a passkey or a reset', async () => {
  const [hook, leadsHook] = [await receiver(), await receiver()];
  const p = workflow(
    { steps: [DRAFT] },
    {
      'countersign.yaml': {
        public_url: SITE,
        notify: [{ webhook: hook.url }, { webhook: leadsHook.url, person: 'lead' }],
      },
    },
  ).setClock();
  const server = await serve(p);
  const [lead, other] = [await signedIn(p, server, 'lead'), await signedIn(p, server, 'other')];
  const [phone, laptop] = [authenticator(SITE), authenticator(SITE)];

  expect(await lead.post('/passkeys/begin')).toBe('bad_code');
  const { code: stale } = await p.json('passkey', 'invite', 'lead');
  p.advanceClock(24 * 3_600_000);
  expect(await lead.post('/passkeys/begin', { code: stale })).toBe('bad_code');
  const { code, url } = await p.json('passkey', 'invite', 'lead');
  expect(url).toBe(`${SITE}/passkeys`);
  expect(await other.post('/passkeys/begin', { code })).toBe('bad_code');
  const request = await lead.post('/passkeys/begin', { code: code.toUpperCase() });
  const first = { ...phone.create(request), label: 'Phone' };
  expect(await lead.post('/passkeys', first)).toBe('bad_code');
  expect(
    await lead.post('/passkeys', { ...authenticator('https://example.net').create(request), label: 'x', code }),
  ).toBe('bad_passkey');
  expect(await lead.post('/passkeys', { ...first, code })).toMatchObject({ label: 'Phone' });

  const made = laptop.create(await lead.post('/passkeys/begin'));
  const second = { ...made, label: 'Laptop' };
  const confirming = await lead.post('/passkeys/confirm', made);
  const swapped = { ...authenticator(SITE).create(await lead.post('/passkeys/begin')), label: 'Swapped' };
  expect(await p.json('passkey', 'invite', 'LEAD')).toMatchObject({ error: { code: 'has_passkey' } });
  expect(await lead.post('/passkeys', { ...second, code })).toBe('signature_required');
  expect(await lead.post('/passkeys', { ...second, signature: laptop.sign(confirming) })).toBe('bad_signature');
  expect(await lead.post('/passkeys', { ...swapped, signature: phone.sign(confirming) })).toBe('bad_signature');
  expect(await lead.post('/passkeys', { ...second, signature: phone.sign(confirming) })).toMatchObject({
    label: 'Laptop',
  });
  expect(await p.json('passkey', 'list')).toMatchObject([
    { name: 'lead', rp_id: 'ops.example.com' },
    { label: 'Laptop' },
  ]);

  expect(await p.json('passkey', 'reset', 'lead')).toEqual({ name: 'lead', removed: 2 });
  expect(await lead.post('/passkeys', { ...first, code })).toBe('bad_code');
  await Promise.all([hook.took(3), leadsHook.took(3)]);
  expect(hook.types()).toEqual(['passkey.enrolled', 'passkey.enrolled', 'passkey.reset']);

  p.write({ 'countersign.yaml': { person_channels: ['tty', 'web'] } });
  for (const action of ['invite', 'reset'])
    expect(await p.json('passkey', action, 'lead')).toMatchObject({ error: { code: 'person_required' } });
});

test('a signature fits one answer to one decision, and a receipt carries it', async () => {
  const build = { id: 'build', run: 'echo app > "$STEP_OUTPUT_DIR/app"' };
  const gate = {
    ...GATE,
    reviews: ['draft', 'build'],
    approvals: 2,
    editable: 'draft',
    inputs: { limit: { type: 'number', default: 1 } },
  };
  const p = workflow({ steps: [DRAFT, build, gate] }, { 'countersign.yaml': { public_url: SITE } }).setClock();
  const server = await serve(p);
  const [lead, other] = [await signedIn(p, server, 'lead'), await signedIn(p, server, 'other')];
  const [run, twin] = [await server.run(), await server.run()];
  const [at, atTwin] = [run, twin].map(({ decisions }) => `/decisions/${decisions[0].id}`);
  for (const path of [at, atTwin]) await lead.post(`${path}/present`);
  const answer = { option: 'approve', note: 'See workflows/main', inputs: { limit: 5 }, text: 'second\n' };
  expect(await lead.post(`${at}/challenge`, answer)).toBe('no_passkey');
  const [phone, othersPhone] = [await lead.enrolFirst(), await other.enrolFirst()];
  const expired = phone.sign(await lead.post(`${at}/challenge`, answer));
  p.advanceClock(300_000);
  const challenge = await lead.post(`${at}/challenge`, answer);
  const signature = phone.sign(challenge);

  expect(await lead.post(`${at}/answer`, { ...answer, signature: expired })).toBe('challenge_expired');
  expect(await lead.post(`${atTwin}/answer`, { ...answer, signature })).toBe('bad_signature');
  for (const change of [
    { option: 'reject', text: undefined },
    { note: 'Other' },
    { inputs: { limit: 6 } },
    { text: 'third\n' },
    { signature: {} },
    { signature: { ...signature, nonce: (await lead.post(`${at}/challenge`, answer)).nonce } },
    { signature: othersPhone.sign(challenge) },
    { signature: phone.sign(challenge, { verifiesUser: false }) },
    { signature: phone.sign(challenge, { origin: `${SITE}:8443` }) },
  ])
    expect([change, await lead.post(`${at}/answer`, { ...answer, signature, ...change })]).toEqual([
      change,
      'bad_signature',
    ]);
  expect(await lead.post(`${at}/answer`, { ...answer, signature })).toMatchObject({ status: 'open' });
  expect(await lead.post(`${at}/answer`, { ...answer, signature })).toBe('already_answered');
  await other.post(`${at}/present`);
  expect(await other.post(`${at}/answer`, { ...answer, signature })).toBe('bad_signature');
  const same = { option: 'approve' };
  await other.post(`${at}/answer`, { ...same, signature: othersPhone.sign(await other.post(`${at}/challenge`, same)) });
  await server.settled(run.id);

  await server.stop();
  expect(server.log.map(({ level }) => level)).not.toContain('error');
  await p.cli('cancel', twin.id);
  expect((await p.cli('rename', 'main', 'other')).code).toBe(0);

  const { ok, statement } = await verify(p, run.id);
  expect(ok).toBe(true);
  expect(statement.subject).toEqual([
    { name: 'draft#1/stdout', digest: { sha256: sha256('second\n') } },
    { name: 'build#1/out/app', digest: { sha256: sha256('app\n') } },
  ]);
  expect(statement.predicate.consents[0].approvals).toMatchObject(
    ['lead', 'other'].map((name) => ({ by: { name }, inputs: { limit: 5 }, assertion: { rp_id: 'ops.example.com' } })),
  );

  // Even the holder of the project's key cannot make an assertion say something else.
  const key = createPrivateKey(p.read('.countersign/store/receipt-key.pem'));
  for (const alter of [
    (consent) => Object.assign(consent.approvals[0], { inputs: { limit: 500 } }),
    (consent) => Object.assign(consent.approvals[0], { assertion: null }),
    (consent) => Object.assign(consent.correction, { sha256: sha256('third\n') }),
    ({ content, correction }) => {
      content[0].hash = correction.original_hash;
      correction.index = 9;
    },
    ({ approvals: [one, two] }) => Object.assign(one.assertion, { signature: two.assertion.signature }),
  ]) {
    const altered = statementOf(JSON.parse(p.read('receipt.json')));
    alter(altered.predicate.consents[0]);
    p.write({ 'altered.json': signEnvelope(Buffer.from(JSON.stringify(altered)), key) });
    expect(await p.json('verify', 'altered.json', '--key', 'key.pub')).toMatchObject({ code: 'bad_assertion' });
  }

  // Nor can they add a file, or a passkey of their own, once the verifier pins the passkeys.
  const pinned = await p.json('passkey', 'list');
  const forged = statementOf(JSON.parse(p.read('receipt.json')));
  forged.subject.push({ name: 'extra', digest: { sha256: sha256('extra') } });
  forged.predicate.consents[0].content[1].listing.push(['extra', sha256('extra')]);
  p.write({ app: 'app\n', second: 'second\n', extra: 'extra', 'pinned.json': pinned });
  p.write({ 'forged.json': signEnvelope(Buffer.from(JSON.stringify(forged)), key) });
  p.write({ 'swapped.json': [pinned[0], { ...pinned[0], name: 'other' }] });
  const codeOf = async (receipt: string, list: string, file: string) =>
    (await p.json('verify', receipt, '--key', 'key.pub', '--passkeys', list, '--file', file)).code;
  expect([
    await codeOf('receipt.json', 'pinned.json', 'app'),
    await codeOf('receipt.json', 'pinned.json', 'second'),
    await codeOf('forged.json', 'pinned.json', 'extra'),
    await codeOf('receipt.json', 'swapped.json', 'app'),
    await codeOf('receipt.json', 'key.pub', 'app'),
  ]).toEqual([null, null, 'not_signed', 'unknown_passkey', 'bad_key']);
});

test('no channel takes an unsigned answer, and each says where to sign', async (context) => {
  const hook = await receiver();
  const p = workflow(
    { steps: [DRAFT, GATE] },
    { 'countersign.yaml': { public_url: SITE, notify: [{ webhook: hook.url }] } },
  );
  const screen = terminal(context, p, ['run', 'main']);
  await screen.done;
  const { id } = await openDecision(p);
  const link = `${SITE}/decisions/${id}`;
  expect(screen.text()).toContain(link);

  expect((await p.cli('show', id)).stdout).toContain(link);
  for (const option of ['approve', 'reject'])
    expect(await p.cli('answer', id, option)).toMatchObject({ code: 5, stderr: expect.stringContaining(link) });

  const server = await serve(p);
  await server.post(`/api/decisions/${id}/present`);
  expect((await server.post(`/api/decisions/${id}/answer`, { option: 'approve' })).json.error.code).toBe(
    'signature_required',
  );

  await hook.took(1);
  const page = await server.get(JSON.parse(hook.taken[0].body).data.url.replace(SITE, ''), { token: null });
  expect(page.text).toContain(`href="${link}"`);
  expect(page.text).not.toContain('name="option"');

  const { call } = await connect(p, () => ({ action: 'accept', content: { option: 'approve' } }));
  expect(await call('present_checkpoint', { checkpoint_handle: id })).toMatchObject({ status: 'open', sign_at: link });
});

test('validate refuses a signed gate that a timer or a program could pass', async () => {
  const gate = {
    id: 'go',
    checkpoint: 'Go?',
    signed: true,
    answer_by: ['program'],
    auto_advance: { option: 'approve', after: '1h' },
  };

  const problems = await workflow({ steps: [gate] }).json('validate');

  expect(problems.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(['timer-with-approvers', 'approver-not-person']),
  );
});
