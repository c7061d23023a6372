import type { Server } from '../../core/agents/turn-config.ts';
import { LIST_PROXY_VARIABLE, PROXY_VARIABLE } from '../../core/network/sandbox-ports.ts';

/** Sends `fetch` through the proxy, under a Node that is too old to heed NODE_USE_ENV_PROXY. */
export async function useProxy(): Promise<void> {
  if (!process.env.NODE_USE_ENV_PROXY || process.allowedNodeEnvironmentFlags.has('--use-env-proxy')) return;
  const listProxy = process.env[LIST_PROXY_VARIABLE];
  if (listProxy) return (await import('./list-proxy.ts')).fetchThrough(listProxy);
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  // It warns that it is experimental, in the step's log.
  process.removeAllListeners('warning');
  setGlobalDispatcher(new EnvHttpProxyAgent());
}

export function proxyVariables(): Record<string, string> {
  const set = Object.entries(process.env).filter(([name]) => PROXY_VARIABLE.test(name));
  return Object.fromEntries(set.map(([name, value = '']) => [name, value]));
}

/**
 * Adds the proxy variables to a stdio server's environment. Some agents pass a server only the variables that are
 * listed for it.
 */
export function withProxy(server: Server): Server {
  return 'url' in server ? server : { ...server, env: { ...proxyVariables(), ...server.env } };
}
