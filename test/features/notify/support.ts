import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { until } from '../../support/wait.ts';

/** An HTTP server on loopback that keeps what it is sent. `answer` gives each reply: a status, headers and a body. */
export async function receiver() {
  const server = createServer(async (request, response) => {
    let body = '';
    for await (const chunk of request.setEncoding('utf8')) body += chunk;
    const got = { method: request.method, path: request.url, headers: request.headers, body };
    const [status, headers, text] = await self.answer(got);
    self.requests.push(got);
    if (status < 300) self.taken.push(got);
    response.writeHead(status, headers).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const self = {
    url: `http://127.0.0.1:${server.address().port}/hooks/T0PS3CR3T`,
    answer: (_request) => [200],
    requests: [],
    taken: [],
    /** Of the webhooks that it took. */
    types: () => self.taken.map(({ body }) => JSON.parse(body).type),
    took: (count: number) => until(() => self.taken[count - 1], `notice ${count}`),
  };
  return self;
}

export function settings(notify: object[], more = {}) {
  return { 'countersign.yaml': { notify, ...more } };
}

/** Fails with whatever the test last wrote to `fault`, and succeeds when that is empty. */
export const FRAGILE = {
  id: 'fragile',
  env: { FILE: 'fault' },
  run: '[ ! -s "$FILE" ] || { echo "$(date) pid $$$$$$: $(cat "$FILE")" >&2; exit 1; }',
};

export function fault(text: string) {
  return { 'workflows/main/fault': text };
}

export const SOFT_GATE = { id: 'gate', checkpoint: 'Go on?', auto_advance: { option: 'reject', after: '30s' } };
