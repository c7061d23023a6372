import { closeSync, constants, fchmodSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, StepError } from '../../../core/errors.ts';
import { isInside, statOf, walk, writeAll } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import type { Content } from '../model/test-schema.ts';

const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = constants;

/** `folder` is the test's own. */
export function readContent(folder: string, content: Content): Buffer {
  if (typeof content !== 'string') return Buffer.from(content.text);
  try {
    return readFileSync(resolve(folder, content));
  } catch (error) {
    throw new StepError(`The fixture ${content} cannot be read as a file (${codeOf(error)}).`);
  }
}

/** Writes a fixture, which may be a folder, at a path. The engine does this outside the sandbox, so it stays in `within`. */
export function placeContent(folder: string, content: Content, to: string, within: string): void {
  const source = typeof content === 'string' ? resolve(folder, content) : '';
  const stats = statOf(source);
  if (stats?.isDirectory()) {
    for (const { path, entry } of walk(source, (name) => name === '.git'))
      if (entry.isFile()) placeContent(source, path, join(to, path), within);
    return;
  }
  if (!isInside(within, followed(to))) throw new StepError(`A stand-in cannot write ${to}, outside the test's copy.`);
  const bytes = readContent(folder, content);
  try {
    mkdirSync(dirname(to), { recursive: true });
    const fd = openSync(to, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK);
    try {
      writeAll(fd, bytes);
      if (stats && stats.mode & 0o100) fchmodSync(fd, 0o755);
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    throw new StepError(`A stand-in cannot write ${to} (${codeOf(error)}).`);
  }
}

export function placeAll(folder: string, files: Record<string, Content> | undefined, to: string): void {
  for (const [name, content] of Object.entries(files ?? {})) placeContent(folder, content, join(to, name), to);
}

/** Undefined if the bytes are not UTF-8 text. */
export function asText(bytes: Buffer): string | undefined {
  const text = bytes.toString();
  return bytes.includes(0) || !Buffer.from(text).equals(bytes) ? undefined : text;
}
