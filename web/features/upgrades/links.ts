import { path, withQuery } from '../../api/client.ts';

export function upgradesLink(workflow: string, attempt?: string | null): string {
  return withQuery(path`/upgrades/${workflow}`, { attempt });
}
