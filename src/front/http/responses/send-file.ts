import { closeSync, createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { Readable } from 'node:stream';
import type { OpenFile } from '../../../app/evidence/evidence-files.ts';
import type { Context } from '../site.ts';
import { HttpError } from './errors.ts';

const TEXT = 'text/plain; charset=utf-8';
const TEXT_NAME =
  /^[^.]*$|\.(log|txt|md|markdown|csv|tsv|jsonl?|ndjson|ya?ml|toml|xml|diff|patch|html?|css|[cm]?[jt]sx?|py|sh|sql)$/i;
const IMAGES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.gif', 'image/gif'],
  ['.webp', 'image/webp'],
  ['.avif', 'image/avif'],
  ['.svg', 'image/svg+xml'],
]);

export const RANGE_HEADER = { Range: 'One range of bytes, such as `bytes=0-65535`, or `bytes=-65536` for the end.' };
export const FILE_STATUSES = { 200: 'The whole file', 206: 'The range. Content-Range gives its place and the size' };

export function isImage(name: string): boolean {
  return IMAGES.has(extname(name).toLowerCase());
}

/**
 * Streams a file of evidence, or a range of it. HTML is sent as plain text. SVG is sent as a download, which an `<img>`
 * still draws, with its scripts off.
 */
export function sendFile(c: Context, { name, fd, data, bytes, masked }: OpenFile, download = false): Response {
  const range = rangeOf(c.req.header('Range'), bytes);
  const [start, end] = Array.isArray(range) ? range : [0, bytes - 1];
  const hasBody = fd !== undefined && range !== 'beyond' && end >= start && c.req.method === 'GET';
  if (fd !== undefined && !hasBody) closeSync(fd);
  if (range === 'beyond') {
    const headers = { 'Content-Range': `bytes */${bytes}` };
    throw new HttpError(416, 'bad_range', `The range starts past the end, at ${bytes} bytes.`, { headers });
  }
  const file = basename(name);
  const type = IMAGES.get(extname(file).toLowerCase()) ?? (TEXT_NAME.test(file) ? TEXT : 'application/octet-stream');
  const isInline = !download && (type === TEXT || /^image\/\w+$/.test(type));
  const headers = {
    'Content-Type': type,
    'Content-Length': String(end - start + 1),
    'Content-Disposition': `${isInline ? 'inline' : 'attachment'}; filename*=UTF-8''${encodeName(file)}`,
    'Accept-Ranges': 'bytes',
    ...(masked && { 'Countersign-Masked': 'true' }),
    ...(range && { 'Content-Range': `bytes ${start}-${end}/${bytes}` }),
  };
  const status = range ? 206 : 200;
  if (data && c.req.method === 'GET') return c.body(new Uint8Array(data.subarray(start, end + 1)), status, headers);
  if (!hasBody) return c.body(null, status, headers);
  const stream = createReadStream('', { fd, start, end });
  const { outgoing } = c.env;
  if (outgoing.closed) stream.destroy();
  else outgoing.once('close', () => stream.destroy());
  return c.body(Readable.toWeb(stream, { strategy: { highWaterMark: 1 } }) as ReadableStream, status, headers);
}

/**
 * Parses a Range header. Returns undefined, meaning the whole file, if it is missing, invalid or has several ranges.
 */
function rangeOf(header: string | undefined, bytes: number): [start: number, end: number] | 'beyond' | undefined {
  const [, from, to] = /^bytes=(\d*)-(\d*)$/i.exec(header?.trim() ?? '') ?? [];
  if (!from && !to) return undefined;
  if (!from)
    return Number(to) === 0 ? 'beyond' : bytes === 0 ? undefined : [Math.max(0, bytes - Number(to)), bytes - 1];
  if (to && Number(to) < Number(from)) return undefined;
  return Number(from) >= bytes ? 'beyond' : [Number(from), Math.min(to ? Number(to) : Infinity, bytes - 1)];
}

function encodeName(name: string): string {
  return encodeURIComponent(name).replace(/['()*]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}
