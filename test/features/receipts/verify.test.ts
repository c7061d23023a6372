import { generateKeyPairSync } from 'node:crypto';
import { crypto, dsse } from '@sigstore/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyReceipt } from '../../../src/features/receipts/index.ts';
import { connect } from '../../front/mcp/support.ts';
import { project, workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { answerOpen } from '../../support/steps.ts';
import { sha256, statementOf, verify } from './support.ts';

const SECRET = 'hunter2-hunter2';
const APP = `app with ${SECRET}\n`;

async function approvedRun() {
  const build =
    'echo "built $KEY"; cd "$STEP_OUTPUT_DIR"; mkdir a; echo "app with $KEY" > a/app; echo 1 > a.b; echo 2 > 2';
  const p = workflow(
    {
      steps: [
        { id: 'build', run: build, secrets: ['KEY'] },
        { id: 'review', checkpoint: 'Ship ${{ steps.build.text }}?', reviews: ['build', { file: 'notes.md' }] },
        { id: 'ship', run: 'true' },
      ],
      outcomes: [{ text: 'A person approved', consent: 'review' }],
    },
    { '.env': `KEY=${SECRET}`, 'workflows/main/notes.md': 'Café\n' },
  );
  const { id } = await p.json('run', 'main');
  const { id: decision } = (await p.json('inbox'))[0];
  await p.cli('show', decision);
  await p.cli('approve', decision, '--note', `It has ${SECRET}`);
  return { p, id, receipt: await p.json('receipt', id), key: (await p.cli('key')).stdout };
}

test('a stranger verifies the approved bytes and no others, however the receipt was saved', async () => {
  const { p, id, receipt, key } = await approvedRun();
  const statement = statementOf(receipt);

  // Sigstore's own DSSE code is the independent check of the format.
  const signed = dsse.preAuthEncoding(receipt.payloadType, Buffer.from(receipt.payload, 'base64'));
  expect(crypto.verify(signed, crypto.createPublicKey(key), Buffer.from(receipt.signatures[0].sig, 'base64'))).toBe(
    true,
  );
  expect(receipt.payloadType).toBe('application/vnd.in-toto+json');
  expect(statement).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [
      { name: 'build#1/stdout', digest: { sha256: sha256(`built ${SECRET}\n`) } },
      { name: 'build#1/out/2' },
      { name: 'build#1/out/a/app', digest: { sha256: sha256(APP) } },
      { name: 'build#1/out/a.b' },
      { name: 'workflows/main/notes.md', digest: { sha256: sha256('Café\n') } },
    ],
    predicate: {
      run: {
        id,
        status: 'succeeded',
        definition: { sha256: sha256(p.read('workflows/main/workflow.yaml')) },
        outcomes: [{ met: true }],
      },
      consents: [{ gate: 'review#1', approvals: [{ by: { kind: 'person' }, option: 'approve', note: 'It has ***' }] }],
    },
  });
  expect(JSON.stringify(statement)).not.toContain(SECRET);

  const indented = JSON.stringify(receipt, null, '\t').replaceAll('\n', '\r\n');
  const other = generateKeyPairSync('ed25519');
  const stranger = project({
    'bom.json': `\uFEFF${indented}`,
    'utf16.json': Buffer.from(`\uFEFF${indented}`, 'utf16le'),
    'url-safe.json': { ...receipt, payload: Buffer.from(receipt.payload, 'base64').toString('base64url') },
    'cut.json': indented.slice(0, -20),
    'unsigned.json': { ...receipt, signatures: [] },
    key: `\uFEFF${key.replaceAll('\n', '\r\n')}`,
    'key.json': await p.json('key'),
    other: other.publicKey.export({ type: 'spki', format: 'pem' }),
    private: other.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    app: APP,
    masked: 'app with ***\n',
  });
  const outcome = async (line: string) => {
    const { code, json } = await stranger.cli('verify', ...line.split(' '), '--json');
    return [line, code, json.code];
  };
  for (const [line, code] of Object.entries({
    'bom.json --key key --file app': null,
    'utf16.json --key key.json': null,
    'url-safe.json --key key': null,
    'bom.json --key key --file app --file masked': 'not_approved',
    [`bom.json --key key --commit ${sha256(APP)}`]: 'not_approved',
    'bom.json --key key --file .': 'unreadable',
    'bom.json --key key --file gone': 'unreadable',
    'bom.json --key other': 'other_key',
    'bom.json --key private': 'bad_key',
    'cut.json --key key': 'not_a_receipt',
    'key.json --key key': 'not_a_receipt',
    'unsigned.json --key key': 'bad_signature',
  }))
    expect(await outcome(line)).toEqual([line, code ? 1 : 0, code]);
  expect(stranger.exists('.countersign')).toBe(false);

  const change = (text: string, at: number, to: string) => text.slice(0, at) + to + text.slice(at + 1);
  const letter = fc.constantFrom(...'AQgwBZaz09+/= *');
  const tampering = fc.asyncProperty(
    fc.constantFrom('payload', 'payloadType', 'sig'),
    fc.nat(),
    letter,
    async (field, n, to) => {
      const fields = { ...receipt, sig: receipt.signatures[0].sig };
      // Half of the changes are near the end, where base64 has bits that a lax decoder ignores.
      const at = n % 2 ? n % fields[field].length : fields[field].replace(/=+$/, '').length - 1;
      const { sig, ...rest } = { ...fields, [field]: change(fields[field], at, to) };
      fc.pre(fields[field][at] !== to);
      const result = await verifyReceipt({ receipt: { ...rest, signatures: [{ sig }] }, key, artifacts: [] });
      expect(result).toMatchObject({ ok: false, code: 'bad_signature', statement: null });
    },
  );
  await fc.assert(tampering, { seed: 23, numRuns: 300 });
});

test('the API and MCP give and check the same receipts', async () => {
  const { p, id, key } = await approvedRun();
  const server = await serve(p);
  const { call } = await connect(p);

  const { json: receipt } = await server.get(`/api/runs/${id}/receipt`);
  const overMcp = await call('get_receipt', { run: id, sha256: [sha256('')] });

  expect([(await server.get('/api/key')).json.public_key, overMcp.key.public_key]).toEqual([key, key]);
  expect((await server.post('/api/verify', { receipt: overMcp.receipt, sha256: [sha256(APP)] })).json.ok).toBe(true);
  expect(overMcp.verification).toMatchObject({ code: 'not_approved' });
  expect(statementOf(receipt).subject).toEqual(statementOf(overMcp.receipt).subject);
});

test('a run that failed after its approval verifies only when that is asked for', async () => {
  const p = workflow({ steps: [{ id: 'go', checkpoint: 'Go?' }, { run: 'false' }] });
  const { id } = await p.json('run', 'main');
  expect(await verify(p, id)).toMatchObject({ code: 'no_consent' });

  await answerOpen(p, 'approve');

  expect(await verify(p, id)).toMatchObject({ code: 'not_succeeded' });
  expect(await verify(p, id, '--any-status')).toMatchObject({
    ok: true,
    statement: { subject: [{ name: 'go#1/question' }] },
  });
});
