import type { CreationRequest, SigningRequest } from '../../../src/features/receipts/index.ts';

/** Has the browser make a passkey. The result is what the server's routes for enrolment take. */
export async function createPasskey({
  nonce,
  options,
}: CreationRequest): Promise<{ nonce: string; registration: object }> {
  const { startRegistration } = await import('@simplewebauthn/browser');
  return { nonce, registration: await startRegistration({ optionsJSON: options }).catch(explain) };
}

export async function sign({ nonce, options }: SigningRequest): Promise<{ nonce: string; assertion: object }> {
  const { startAuthentication } = await import('@simplewebauthn/browser');
  return { nonce, assertion: await startAuthentication({ optionsJSON: options }).catch(explain) };
}

/** Browsers give one error for all of these causes, so that a site cannot learn which passkeys a device has. */
function explain(error: Error): never {
  if (error.name === 'InvalidStateError') throw new Error('This device already has one of your passkeys.');
  if (error.name !== 'NotAllowedError') throw error;
  throw new Error('No passkey was used. It was cancelled, it timed out, or this device has none that can verify you.');
}
