/** The variable that tells a sandbox which ports to open for the engine, with commas between them. */
export const PORTS_VARIABLE = 'COUNTERSIGN_PORTS';

/** The variable that has the URL of a network list's proxy. Unlike HTTPS_PROXY, it never names the user's own proxy. */
export const LIST_PROXY_VARIABLE = 'COUNTERSIGN_PROXY';

/** The variables through which programs are told of a proxy. */
export const PROXY_VARIABLE = /^((https?|all|no|countersign)_proxy|NODE_USE_ENV_PROXY)$/i;
