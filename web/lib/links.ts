import { path, withQuery } from '../api/client.ts';

/** The console's own addresses. Notices link to the same. */
export const to = {
  decision: (id: string): string => path`/decisions/${id}`,
  workflow: (name: string): string => path`/workflows/${name}`,
  run: (id: string, place: { step?: string | null; file?: string | null } = {}): string =>
    withQuery(path`/runs/${id}`, place),
};
