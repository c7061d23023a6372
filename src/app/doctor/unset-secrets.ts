import { workflowSecrets } from '../../core/settings/secret-names.ts';
import type { Project } from '../../host/project/project.ts';
import { Secrets } from '../../host/project/secrets.ts';
import type { Definition } from '../../host/project/workflows/definitions.ts';

/** The secrets that some workflows name, and that neither this process's environment nor `.env` has. */
export function unsetSecrets(project: Project, definitions: Iterable<Definition>, others: string[] = []): string[] {
  const names = new Set([...[...definitions].flatMap(({ workflow }) => workflowSecrets(workflow)), ...others]);
  if (names.size === 0) return [];
  const known = new Secrets(project, process.env);
  return [...names].filter((name) => known.get(name) === undefined);
}
