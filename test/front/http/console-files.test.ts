import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { GATED } from './support.ts';

test("every page is the console's, under its policy, and only its own files are served", async () => {
  const server = await serve(workflow(GATED));

  const { status, headers, text } = await server.get('/runs/r-any');
  expect([status, headers['cache-control']]).toEqual([200, 'no-store']);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);

  const [script] = /\/assets\/[^"]+\.js/.exec(text);
  const zipped = await server.get(script, { headers: { 'Accept-Encoding': 'gzip' } });
  expect(zipped.headers).toMatchObject({
    'content-encoding': 'gzip',
    'cache-control': expect.stringContaining('immutable'),
  });
  expect(gunzipSync(zipped.bytes).equals((await server.get(script)).bytes)).toBe(true);

  expect((await server.get(script, { token: null })).status).toBe(401);
  expect((await server.get('/assets/missing.js')).status).toBe(404);
  for (const path of ['/../cli.cjs', '/%2e%2e/web.json', '/..%2fweb.json'])
    expect([text, '']).toContain((await server.get(path)).text);
});
