import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, codeOf } from '../../core/errors.ts';
import { statOf, sync } from '../../host/files/files.ts';
import { newId } from '../../host/ids.ts';
import type { Project } from '../../host/project/project.ts';

/**
 * The key is a file in the store's folder, which every machine shares and no step can see. It is not in the database,
 * because a receipt must hold against whoever can read and rewrite that.
 */
function keyFile({ storeDir }: Project): string {
  return join(storeDir, 'receipt-key.pem');
}

/** Makes the project's key unless it has one, and returns the file's path. */
export function ensureKeyFile(project: Project): string {
  const file = keyFile(project);
  if (statOf(file)) return file;
  project.prepare();
  mkdirSync(project.storeDir, { recursive: true, mode: 0o700 });
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const unfinished = newId(file);
  try {
    writeFileSync(unfinished, pem, { mode: 0o600, flush: true });
    // Unlike a rename, a link fails if another process has just made a key, so that all of them use the same one.
    linkSync(unfinished, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(unfinished, { force: true });
  }
  sync(project.storeDir);
  return file;
}

export function hasSigningKey(project: Project): boolean {
  return statOf(keyFile(project)) !== undefined;
}

export function signingKey(project: Project): KeyObject {
  const file = ensureKeyFile(project);
  const key = parsePrivateKey(readFileSync(file));
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new CountersignError('host', `${file} is not an Ed25519 private key.`, {
    code: 'key_damaged',
    hint: 'Copy it from keys/ in a backup. Or move it away to get a new key, which verifiers must then be given.',
  });
}

function parsePrivateKey(pem: Buffer): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}
