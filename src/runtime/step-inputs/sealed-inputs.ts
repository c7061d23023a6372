import { join } from 'node:path';
import { sourcesOf } from '../../core/next/consent/sources.ts';
import { expandGroupVisit } from '../../core/next/lookup.ts';
import { outputOf, type Visit } from '../../core/next/state.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { currentHash, statOf } from '../../host/files/files.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/**
 * Only the sandbox can stop a step from writing to earlier outputs. For a step without one, this notes the files of the
 * steps that it refers to. The returned function gives an error message if one of them has changed.
 */
export function watchSealedInputs(run: ActiveRun, visit: Visit<TaskStep>): () => Promise<string | undefined> {
  const files = sourcesOf(run.state, visit)
    .flatMap(expandGroupVisit)
    .flatMap((source) => {
      const attempt = isTask(source) ? outputOf(source) : undefined;
      if (!attempt?.result) return [];
      return Object.entries(attempt.result.files).map(([name, { hash }]) => {
        const path = join(run.runtime.evidence.outputDir(attempt), name);
        return { step: source.step.id, name, path, hash, version: versionOf(path) };
      });
    });
  return async () => {
    for (const { step, name, path, hash, version } of files) {
      if (versionOf(path) !== version && (await currentHash(path)) !== hash)
        return `"${name}" is a sealed output of "${step}", and was changed or removed while this step ran. Work on a copy.`;
    }
    return undefined;
  };
}

function versionOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}
