import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { tryParseJson } from '../../../core/json/json.ts';
import { fingerprint } from '../../../host/files/files.ts';
import { Invalid } from '../model/invalid.ts';
import { type Artifact, failedVerification, type Verification, verifyReceipt } from '../model/verify.ts';
import { readInput, readReceiptFile, unreadable } from './read-input.ts';

/** Paths are from `cwd`. */
interface Request {
  cwd: string;
  receipt: string;
  key: string;
  passkeys: string | undefined;
  files: string[];
  commits: string[];
  anyStatus: boolean;
}

/** Verifies a receipt on the disk. It reads only the files that it is given: no project, and no network. */
export async function verifyFiles({
  cwd,
  receipt,
  key,
  passkeys,
  files,
  commits,
  anyStatus,
}: Request): Promise<Verification> {
  try {
    const artifacts = commits.map((digest): Artifact => ({ name: 'The commit', algorithm: 'gitCommit', digest }));
    for (const name of files)
      artifacts.push({ name, algorithm: 'sha256', digest: await hashOfFile(resolve(cwd, name)) });
    return await verifyReceipt({
      receipt: await readReceiptFile(resolve(cwd, receipt)),
      key: await readInput(resolve(cwd, key)),
      passkeys: passkeys === undefined ? undefined : (tryParseJson(await readInput(resolve(cwd, passkeys))) ?? null),
      artifacts,
      anyStatus,
    });
  } catch (error) {
    return failedVerification(error);
  }
}

async function hashOfFile(path: string): Promise<string> {
  try {
    if (statSync(path).isFile()) return (await fingerprint(path)).hash;
  } catch (error) {
    throw unreadable(path, error);
  }
  throw new Invalid('unreadable', `${path} is not a regular file. Give each file of a folder its own --file.`);
}
