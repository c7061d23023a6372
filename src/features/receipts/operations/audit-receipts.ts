import { createPublicKey, type KeyObject } from 'node:crypto';
import { join } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import { runOf } from '../../../core/journal/streams.ts';
import { statOf, walk } from '../../../host/files/files.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { Invalid } from '../model/invalid.ts';
import { parsePublicKey } from '../model/public-key.ts';
import { openReceipt, type StreamHead } from '../model/statement.ts';
import { hasSigningKey, signingKey } from '../signing-key.ts';
import { hashOfEvent, type Tombstone, tombstones } from '../store.ts';
import { readInput, readReceiptFile } from './read-input.ts';

export interface ReceiptAudit {
  receipts: number;
  damage: { place: string; problem: string }[];
}

/**
 * Checks that the journal still passes through the heads in earlier receipts. Each hash covers all the events before it,
 * so, once `audit` has checked the chains, this shows that none of those events has changed.
 */
export async function auditReceipts(
  runtime: Runtime,
  paths: string[],
  keyFile: string | undefined,
): Promise<ReceiptAudit> {
  const files = paths.flatMap(receiptsAt);
  const key = await trustedKey(runtime, keyFile);
  const damage: ReceiptAudit['damage'] = [];
  const whyNot = headChecker(runtime.store);
  for (const file of files) {
    try {
      if (!key) throw new Invalid('no_key', 'The project has lost its key. Give the public one with --key.');
      for (const head of openReceipt(await readReceiptFile(file), key).predicate.journal) {
        const problem = await whyNot(head);
        if (problem)
          damage.push({ place: head.stream, problem: `it does not lead to the head in ${file}: ${problem}` });
      }
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      damage.push({ place: file, problem: error.message });
    }
  }
  return { receipts: files.length, damage };
}

/** A path that has no receipt is refused, because an audit against nothing would pass. */
function receiptsAt(path: string): string[] {
  const stats = statOf(path);
  if (stats && !stats.isDirectory()) return [path];
  const files = stats ? [...walk(path)].filter(({ path: name }) => /\.json$/i.test(name)) : [];
  if (files.length > 0) return files.map((file) => join(path, file.path));
  throw new CountersignError('not_found', `There is no receipt at ${path}.`, {
    hint: 'Name a file that "countersign receipt" wrote, or a folder of such files that end in .json.',
  });
}

async function trustedKey({ project }: Runtime, keyFile: string | undefined): Promise<KeyObject | undefined> {
  if (keyFile === undefined) return hasSigningKey(project) ? createPublicKey(signingKey(project)) : undefined;
  try {
    return parsePublicKey(await readInput(keyFile));
  } catch (error) {
    throw error instanceof Invalid ? new CountersignError('usage', error.message, { code: error.code }) : error;
  }
}

function headChecker(store: StoreReader): (head: StreamHead) => Promise<string | undefined> {
  let pruned: ReturnType<typeof tombstones> | undefined;
  return async (head) => {
    const { stream, seq, hash } = head;
    const stored = await hashOfEvent(store.db, stream, seq);
    if (stored !== undefined) return stored === hash ? undefined : `it was rewritten at or before event ${seq}`;
    if ((await store.head(stream)).seq > 0) return `it was cut short, and has lost event ${seq}`;
    const run = runOf(stream);
    if (run === undefined) return 'it is gone';
    pruned ??= tombstones(store.db);
    const tombstone = (await pruned).get(run);
    return tombstone ? whyNotOfTombstone(head, tombstone) : 'it is gone, and was not pruned';
  };
}

/** A run that grew after the receipt has another head, so it is compared at the receipt's last milestone. */
function whyNotOfTombstone(
  { seq, hash, milestone }: StreamHead,
  { head, milestones = [] }: Tombstone,
): string | undefined {
  const isSame = head.seq > seq ? milestone === undefined || milestones.includes(milestone) : head.hash === hash;
  return isSame ? undefined : `it was ${head.seq < seq ? 'cut short' : 'rewritten'} before it was pruned`;
}
