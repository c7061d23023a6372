import { resolve } from 'node:path';
import { lookUp } from '../../../app/lists/lists.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import { CountersignError } from '../../../core/errors.ts';
import { count } from '../../../core/text/words.ts';
import { auditReceipts, projectKey, receipt as signReceipt } from '../../../features/receipts/index.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import { orLatestRun } from '../../cli/arguments/latest-run.ts';
import type { Command } from '../../cli/command.ts';
import type { Session } from '../../cli/session.ts';
import type { AuditPart } from '../../feature.ts';

export const receipt: Command = {
  usage: 'receipt <run>',
  summary: 'Print a signed statement of who approved which files and commits in a run',
  examples: ['receipt r-4k2p > receipt.json'],
  async run(session, [typed = '']) {
    const app = await session.app();
    const envelope = await signReceipt(app, (await lookUp(app, await orLatestRun(app, typed), 'run')).id);
    return { json: envelope, text: () => JSON.stringify(envelope, null, 2) };
  },
};

export const key: Command = {
  usage: 'key',
  summary: "Print the project's public key, which verifies its receipts",
  examples: ['key > countersign.pub'],
  async run(session) {
    requireProjectOrStore(session.project);
    // A step sees an empty folder in the store's place, and would be given a key that the project does not have.
    refuseStep(
      await session.caller(),
      "read the project's key",
      'Save the public key in a file, from outside the run.',
    );
    const view = projectKey(session.project);
    return { json: view, text: () => view.public_key.trimEnd() };
  },
};

export async function auditAgainstReceipts(
  session: Session,
  options: { receipt?: string[]; key?: string },
): Promise<AuditPart | undefined> {
  if (!options.receipt) {
    if (options.key === undefined) return undefined;
    throw new CountersignError('usage', '--key is for checking receipts.', { hint: 'Add --receipt PATH.' });
  }
  const paths = options.receipt.map((path) => resolve(session.cwd, path));
  const keyFile = options.key && resolve(session.cwd, options.key);
  const { receipts, damage } = await auditReceipts(await session.app(), paths, keyFile);
  return { damage, json: { receipts }, ifIntact: `The journal leads to the heads in ${count(receipts, 'receipt')}.` };
}
