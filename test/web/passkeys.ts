import { expect, test } from 'vitest';
import { sha256, verify } from '../features/receipts/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { expectAccessible, follow, open, press, see } from './support.ts';

test('a person enrols two passkeys from the default address, signs an answer, and gets a receipt', async () => {
  const p = workflow({
    steps: [
      { id: 'draft', run: 'echo hello' },
      { id: 'review', checkpoint: 'Send?', reviews: ['draft'], signed: true },
    ],
  });
  const server = await serve(p);
  const run = await server.run();
  const site = `http://localhost:${server.port}`;
  const decision = `${site}/decisions/${run.decisions[0].id}`;
  const { token } = await p.json('token', 'create', 'lead', '--sign-in');
  const { code } = await p.json('passkey', 'invite', 'lead');
  const page = await open(server, new URL(decision).pathname, { token });
  await page.waitForURL(decision);
  const cdp = await page.context().newCDPSession(page);
  await cdp.send('WebAuthn.enable');
  const phone = await cdp.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });

  await follow(page, 'You have none yet. Enrol one');
  await page.getByLabel('Enrolment code').fill(code);
  await expectAccessible(page);
  await press(page, 'Create a passkey');
  await see(page, 'Add another');

  // With its first passkey taken out for a moment, the authenticator stands in for a second device.
  const [credential] = (await cdp.send('WebAuthn.getCredentials', phone)).credentials;
  await cdp.send('WebAuthn.clearCredentials', phone);
  await page.getByLabel('Device').fill('Spare key');
  await press(page, 'Create a passkey');
  await see(page, 'Confirm with a passkey');
  await cdp.send('WebAuthn.addCredential', { ...phone, credential });
  await press(page, 'Confirm with a passkey that you already have');
  await see(page, 'Spare key');
  await expectAccessible(page);

  await page.goto(decision);
  await page.getByRole('radio', { name: /Approve/ }).check();
  await cdp.send('WebAuthn.setUserVerified', { ...phone, isUserVerified: false });
  await press(page, /Approve/);
  await see(page, 'No passkey was used');
  await cdp.send('WebAuthn.setUserVerified', { ...phone, isUserVerified: true });
  await press(page, /Approve/);
  await page.getByRole('radio').first().waitFor({ state: 'detached' });
  await server.settled(run.id);

  await page.goto(`${site}/runs/${run.id}`);
  await page
    .getByLabel('Check that a file')
    .setInputFiles({ name: 'a', mimeType: 'text/plain', buffer: Buffer.from('hello\n') });
  await see(page, 'It was approved');
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download the receipt')]);
  const { statement } = await verify(p, run.id);
  expect(await p.json('verify', await download.path(), '--key', 'key.pub')).toMatchObject({ ok: true });
  expect(statement.subject).toMatchObject([{ digest: { sha256: sha256('hello\n') } }]);
  expect(statement.predicate.consents[0].approvals).toMatchObject([
    { by: { name: 'lead' }, assertion: { origin: site } },
  ]);
  // The tab counts `localhost` as another origin, and here it is the same server. An open tab would go on asking it.
  await page.context().close();
  expect(page.faults.splice(0).filter((fault) => !fault.startsWith(`Asked for ${site}/`))).toEqual([]);
});
