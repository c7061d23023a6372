import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Server } from 'node:net';
import { onTestFinished } from 'vitest';

export async function listening(server: Server, address = '127.0.0.1') {
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** A site on loopback that answers with the method, the path and the body that it was sent. */
export async function site(address = '127.0.0.1') {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request.headers);
    const body = Buffer.concat(await request.toArray());
    response.end(`${request.method} ${request.url} ${body}`.trim());
  });
  const port = await listening(server, address);
  return { port, requests, url: `http://${address}:${port}` };
}

/** Stands for the user's own proxy. It leads every tunnel to one port on loopback, and answers plain requests itself. */
export async function userProxy(port: number) {
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push(`${method} ${url} ${atob(headers['proxy-authorization']?.slice('Basic '.length) ?? '')}`.trim());
  const server = createServer((request, response) => {
    note(request);
    response.end('from the proxy');
  }).on('connect', (request, client) => {
    note(request);
    const target = connect(port, '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => target.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(target).pipe(client);
  });
  return { asked, host: `127.0.0.1:${await listening(server)}` };
}
