import { createHash } from 'node:crypto';
import type { TestProject } from '../../support/project.ts';

export const sha256 = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest('hex');

export const statementOf = (envelope) => JSON.parse(Buffer.from(envelope.payload, 'base64').toString());

/** The digest of each subject in a run's receipt, by its name. */
export async function subjectsOf(p: TestProject, run: string) {
  const { subject } = statementOf(await p.json('receipt', run));
  return Object.fromEntries(subject.map(({ name, digest }) => [name, digest.sha256 ?? digest.gitCommit]));
}

/** Saves a run's receipt and the public key, as a person would with `>`, and verifies the receipt. */
export async function verify(p: TestProject, run: string, ...flags: string[]) {
  p.write({ 'receipt.json': (await p.cli('receipt', run)).stdout, 'key.pub': (await p.cli('key')).stdout });
  return p.json('verify', 'receipt.json', '--key', 'key.pub', ...flags);
}

export const APPROVE_OR_SKIP = [
  { id: 'approve', then: 'continue' },
  { id: 'reject', then: 'continue' },
];
