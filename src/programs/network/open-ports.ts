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
    // The namespace has only a loopback interface, so listening on all addresses means just 127.0.0.1 and ::1.
    const server = createServer().listen(port);
    await once(server, 'listening');
    await new Promise((resolve) => process.send?.(port, server, {}, resolve));
    server.close();
  }
  // The engine closes the IPC channel once it has every socket, so that nothing which runs later can use the channel.
  if (process.connected) await once(process, 'disconnect');
}
