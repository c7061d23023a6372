export interface Base {
  baseURL?: string;
  fetch: typeof fetch;
}

/**
 * People write a base URL both with and without the API version. The likelier form is tried first, and the other after
 * a 404.
 */
export function baseAt(address: string, version: string): Base {
  const plain = address.replace(/\/+$/, '');
  if (plain.endsWith(`/${version}`)) return { baseURL: plain, fetch };
  const versioned = `${plain}/${version}`;
  const [baseURL, other] = new URL(plain).pathname === '/' ? [versioned, plain] : [plain, versioned];
  let found: string | undefined;
  return {
    baseURL,
    async fetch(url, request) {
      const call = (base: string): Promise<Response> => fetch(base + String(url).slice(baseURL.length), request);
      const first = await call(found ?? baseURL);
      if (found || first.status !== 404) return first;
      const second = await call(other);
      // A web site may answer any path with an HTML page. The API's own 404 is then the more useful error.
      if ([404, 405].includes(second.status) || second.headers.get('content-type')?.includes('html')) return first;
      found = other;
      return second;
    },
  };
}
