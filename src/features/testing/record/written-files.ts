import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { contentOf } from '../../../core/decisions/decision.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { isNeverCopied } from '../../../core/staging/copy-scope.ts';
import { statOf, walk } from '../../../host/files/files.ts';
import { readMasked } from './outputs.ts';
import type { RecordedVisit, Recording } from './recording.ts';

/** File times are coarser than the journal's, and may be this much earlier. */
const FILE_TIME_MS = 10;

/**
 * The files in the workspace and the state that were last written while an attempt ran, if a later script could read
 * them. A file that another step may have written is left out, or the stand-in would hide that step's faults.
 */
export function sharedFiles(
  recording: Recording,
  visit: RecordedVisit,
  attempt: AttemptRecord,
): Record<string, Buffer> {
  const { visits, evidence, masker } = recording;
  const { startedAt, finishedAt = 0 } = attempt;
  const others = [...visits.values()].flatMap(({ name, kind, attempts }) =>
    name !== visit.name && kind === 'run' ? attempts : [],
  );
  if (!others.some((other) => other.startedAt >= finishedAt)) return {};
  const roots = { $RUN_WORKSPACE: evidence.workspace(visit.run), $STATE_DIR: recording.stateDir(visit.workflow) };
  const found: Record<string, Buffer> = {};
  for (const [variable, root] of Object.entries(roots))
    for (const path of filesIn(root)) {
      const at = lstatSync(join(root, path)).ctimeMs;
      const isOwn = at >= startedAt - FILE_TIME_MS && at <= finishedAt;
      if (isOwn && !others.some((other) => at >= other.startedAt && at <= (other.finishedAt ?? 0)))
        found[`${variable}/${masker.name(path)}`] = readMasked(join(root, path), masker);
    }
  return found;
}

export function filesIn(folder: string): string[] {
  return statOf(folder)
    ? [...walk(folder, isNeverCopied)].flatMap(({ path, entry }) => (entry.isFile() ? path : []))
    : [];
}

/** A run keeps no working tree. The diff that a gate showed stands for an agent's work, so the tree still counts as changed. */
export function changeIn(
  { visits, evidence, masker }: Recording,
  { path, kind }: RecordedVisit,
): Record<string, Buffer> {
  const diff = [...visits.values()]
    .filter((gate) => path.startsWith(gate.path.replace(/[^/]*$/, '')))
    .flatMap(({ decisions }) => decisions.flatMap(contentOf))
    .findLast((item) => item.type === 'git' && item.checkout)?.snapshot;
  return diff && kind === 'agent' ? { 'recorded.diff': readMasked(evidence.path(diff.path), masker) } : {};
}
