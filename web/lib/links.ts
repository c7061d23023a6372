import { path, withQuery } from '../api/client.ts';

/** The addresses of the console's shared pages. The server builds the same links, so change both together. */
export const links = {
  decision: (id: string): string => path`/decisions/${id}`,
  workflow: (name: string): string => path`/workflows/${name}`,
  diff: (run: string): string => path`/runs/${run}/diff`,
  run: (id: string, place: { step?: string | null; file?: string | null } = {}): string =>
    withQuery(path`/runs/${id}`, place),
};
