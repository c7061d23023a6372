export interface Base {
  baseURL?: string;
  fetch: typeof fetch;
}

/** People write an API's address with its version and without. The likelier is tried first, and the other on a 404. */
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
      // A host's own pages answer to any path, and say less than the API's 404 does.
      if ([404, 405].includes(second.status) || second.headers.get('content-type')?.includes('html')) return first;
      found = other;
      return second;
    },
  };
}
