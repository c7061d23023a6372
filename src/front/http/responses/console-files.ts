import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { statOf, walk } from '../../../host/files/files.ts';
import { packagePath } from '../../../host/package.ts';
import type { Context } from '../site.ts';
import { HttpError } from './errors.ts';

const INDEX = 'index.html';
/** The bundler puts a hash of each file's content in its name here, so they never change. */
const ASSETS = 'assets/';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const TYPES = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript; charset=utf-8'],
  ['.css', 'text/css; charset=utf-8'],
  ['.txt', 'text/plain; charset=utf-8'],
  ['.webmanifest', 'application/manifest+json'],
  ['.svg', 'image/svg+xml'],
  ['.png', 'image/png'],
  ['.ico', 'image/x-icon'],
  ['.woff2', 'font/woff2'],
]);

/**
 * Serves the built console. Its files are read once and looked up by name, so no request reaches the disk, and an
 * upgrade under a running server cannot mix two versions. Any path that is not a file is one of the console's pages.
 */
export function consoleFiles(folder = packagePath('dist', 'web')): (c: Context) => Response {
  const files = new Map<string, { plain: Buffer; zipped?: Buffer }>();
  for (const { path, entry } of statOf(folder) ? walk(folder) : [])
    if (entry.isFile()) files.set(path, { plain: readFileSync(join(folder, path)) });

  return (c) => {
    const asked = c.req.path.slice(1);
    const name = files.has(asked) || asked.startsWith(ASSETS) ? asked : INDEX;
    const file = files.get(name);
    if (!file) {
      const problem = name === INDEX ? 'You are signed in, but the console is not built.' : 'There is no such file.';
      throw new HttpError(404, 'not_found', problem, { hint: name === INDEX ? 'Run "npm run build".' : undefined });
    }
    const isZipped = /\bgzip\b/.test(c.req.header('Accept-Encoding') ?? '');
    if (isZipped) file.zipped ??= gzipSync(file.plain);
    return c.body(new Uint8Array((isZipped && file.zipped) || file.plain), 200, {
      'Content-Type': TYPES.get(extname(name)) ?? 'application/octet-stream',
      'Content-Security-Policy': POLICY,
      'Cache-Control': name.startsWith(ASSETS) ? 'private, max-age=31536000, immutable' : 'no-store',
      Vary: 'Accept-Encoding',
      ...(isZipped && { 'Content-Encoding': 'gzip' }),
    });
  };
}
