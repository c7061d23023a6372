/** Sends `fetch` through the user's proxy, under a Node that is too old to heed NODE_USE_ENV_PROXY. */
export async function useProxy(): Promise<void> {
  if (!process.env.NODE_USE_ENV_PROXY || process.allowedNodeEnvironmentFlags.has('--use-env-proxy')) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  // It warns that it is experimental, in the step's log.
  process.removeAllListeners('warning');
  setGlobalDispatcher(new EnvHttpProxyAgent());
}
