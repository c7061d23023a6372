import { once } from 'node:events';
import { createServer } from 'node:net';
import { PORTS_VARIABLE } from '../../core/network/sandbox-ports.ts';

/**
 * Listens in the sandbox's network namespace, and hands each socket to the engine. A socket stays in the namespace
 * that made it, so the engine then answers there from outside, and no process has to stay behind to relay.
 */
export async function openPorts(): Promise<void> {
  const ports = process.env[PORTS_VARIABLE]?.split(',');
  delete process.env[PORTS_VARIABLE];
  if (!ports) return;
  for (const port of ports.map(Number)) {
    // The namespace has only loopback, so this is 127.0.0.1 and ::1 at once.
    const server = createServer().listen(port);
    await once(server, 'listening');
    await new Promise((resolve) => process.send?.(port, server, {}, resolve));
    server.close();
  }
  // The engine hangs up when it has them all, so nothing that runs later can talk to it this way.
  if (process.connected) await once(process, 'disconnect');
}
