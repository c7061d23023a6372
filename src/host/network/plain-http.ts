import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { askProxy } from '../http/proxy.ts';
import { connectBy, isSocks, type Route } from './route.ts';

/** These headers apply to a single connection, so a proxy does not forward them. */
const HOP_BY_HOP_HEADER = /^(connection|keep-alive|proxy-.*|upgrade|expect|te)$/;

/** Forwards a request for an `http://` URL, and resolves once the response has begun. */
export async function forwardRequest(
  incoming: IncomingMessage,
  response: ServerResponse,
  route: Route,
  signal: AbortSignal,
): Promise<void> {
  const { method, url = '' } = incoming;
  const { host } = new URL(url);
  // The client's own `host` header is replaced, since it could select an unlisted site on the same server.
  const headers = { ...endToEnd(incoming.headers), host };
  const path = url.replace(/^\w+:\/\/[^/?]*\/?/, '/');
  const socket = 'proxy' in route && !isSocks(route.proxy) ? undefined : await connectBy(route, signal);
  // Many proxies allow a tunnel only to port 443, so they are given the request itself.
  const outgoing =
    !socket && 'proxy' in route
      ? await askProxy(route.proxy, { method, path: `http://${host}${path}`, signal }, headers)
      : request({ method, path, headers, signal, createConnection: () => socket });
  outgoing.on('error', () => response.headersSent && response.destroy());
  response.once('close', () => outgoing.destroy());
  incoming.pipe(outgoing);

  const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
  const { 'transfer-encoding': _, ...passed } = endToEnd(answer.headers);
  response.writeHead(answer.statusCode ?? 502, passed).flushHeaders();
  pipeline(answer, response, () => {});
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP_HEADER.test(name)));
}
