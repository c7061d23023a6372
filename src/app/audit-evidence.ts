import type { Recorded } from '../core/journal/events.ts';
import type { EvidenceRef } from '../core/journal/run-events.ts';
import { RunHistory } from '../core/journal/run-history.ts';
import { type Evidence, MASKED_FOLDER, OUTPUT_FOLDER } from '../host/evidence/evidence.ts';
import { fingerprint, isRegularFile, statOf, walk } from '../host/files.ts';

export interface Damage {
  place: string;
  problem: string;
}

/** Checks every file that a stream's events name against its hash, and that no output was added since. */
export async function auditEvidence(
  evidence: Evidence,
  events: Recorded[],
): Promise<{ files: number; damage: Damage[] }> {
  const damage: Damage[] = [];
  const { definitions, visits } = new RunHistory(events);
  const snapshots = events.flatMap((event) => (event.type === 'decision.opened' ? (event.question.content ?? []) : []));
  const refs: EvidenceRef[] = [...definitions, ...snapshots.flatMap(({ snapshot }) => snapshot ?? [])];
  for (const { dir, result } of [...visits.values()].flatMap(({ attempts }) => attempts)) {
    if (!result) continue;
    for (const [name, { hash }] of Object.entries(result.records)) refs.push({ path: `${dir}/${name}`, hash });
    for (const [name, { hash, masked }] of Object.entries(result.files)) {
      refs.push(
        { path: `${dir}/${OUTPUT_FOLDER}/${name}`, hash },
        ...(masked ? [{ path: `${dir}/${MASKED_FOLDER}/${name}`, hash: masked }] : []),
      );
    }
    const output = evidence.outputDir({ dir });
    for (const { path, entry } of statOf(output)?.isDirectory() && !result.incomplete ? walk(output) : []) {
      if (!entry.isDirectory() && !Object.hasOwn(result.files, path))
        damage.push({ place: `${output}/${path}`, problem: 'it was added after the attempt was sealed' });
    }
  }
  for (const { path, hash } of refs) {
    const place = evidence.path(path);
    if (!isRegularFile(place)) damage.push({ place, problem: 'it is missing, or is no longer a regular file' });
    else if ((await fingerprint(place)).hash !== hash)
      damage.push({ place, problem: 'it does not match its recorded hash' });
  }
  return { files: refs.length, damage };
}
