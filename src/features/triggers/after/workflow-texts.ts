import { fileVersion } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { readSource } from '../../../host/project/source.ts';

const caches = new WeakMap<Project, Map<string, { version: string; text: string | undefined }>>();

/**
 * The text of each workflow that may have an `after` trigger, by name. Every run asks for this as it ends, so no YAML is
 * parsed here, and only files that have changed are read again.
 */
export function filesMentioningAfter(project: Project): Map<string, string> {
  const cache = caches.get(project) ?? new Map();
  caches.set(project, cache);
  const found = new Map<string, string>();
  for (const name of project.folderNames()) {
    const path = project.workflowFile(name);
    if (!path) continue;
    const version = fileVersion(path);
    if (cache.get(name)?.version !== version) {
      const source = readSource(project, path);
      cache.set(name, {
        version,
        text: 'text' in source && /\bafter["']?\s*:/.test(source.text) ? source.text : undefined,
      });
    }
    const text = cache.get(name)?.text;
    if (text) found.set(name, text);
  }
  return found;
}
