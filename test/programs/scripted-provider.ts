import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../support/scripted-model.ts';

/** The events of a stream, a refusal, or a stream whose connection is then cut. */
export type Answer = object[] | { status: number; error: object } | { cutAfter: object[] };

/** A scripted provider, for the faults that the usual mock cannot act. It also serves Ollama's list of loaded models. */
export async function provider(answer: (request, call: number) => Answer, loaded: object[] = []) {
  const requests = [];
  const events = (list: object[]) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  const server = createServer(async (request, response) => {
    if (request.url === '/api/ps') return response.end(JSON.stringify({ models: loaded }));
    if (request.method !== 'POST') return response.end();
    // An agent may be killed while it sends a request.
    const body = await text(request).then(JSON.parse, () => undefined);
    if (!body) return response.destroy();
    const reply = answer(body, requests.push(body) - 1);
    if ('status' in reply)
      return response.writeHead(reply.status).end(JSON.stringify({ type: 'error', error: reply.error }));
    response.setHeader('content-type', 'text/event-stream');
    if ('cutAfter' in reply) return response.write(events(reply.cutAfter), () => request.socket.end());
    response.end(events(reply));
  });
  return { url: await listen(server), requests };
}
