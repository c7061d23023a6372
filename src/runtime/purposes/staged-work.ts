import type { Content } from '../../core/decisions/decision.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { RunHistory } from '../../core/runs/run-history.ts';
import { secretsToMask } from '../../core/settings/secret-names.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { readRange, statOf } from '../../host/files/files.ts';
import { newId } from '../../host/ids.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { type Comparison, diffOf } from '../../host/staging/diff.ts';
import type { Runtime } from '../runtime.ts';

const REPLY_BYTES = 4000;

/** The masker for the engine's messages about a side run. It masks the same secrets as that run's logs do. */
export function maskerFor({ project, environment, evidence, settings }: Runtime, { created }: RunHistory): Masker {
  const secrets = new Secrets(project, environment);
  const masker = secrets.masker(secretsToMask(created.masks ?? [], settings(), secrets));
  for (const password of unmask(evidence, created).passwords ?? []) masker.add(password);
  return masker;
}

/** Saves changes as a diff in a run's evidence. Null if there is nothing to show. */
export async function saveDiff(
  { evidence }: Runtime,
  run: string,
  compared: Comparison | Comparison[],
  masker: Masker,
): Promise<EvidenceRef | null> {
  const path = `${run}/decisions/${newId('copy')}/changes.diff`;
  return (await evidence.put(path, diffOf([compared].flat()), masker)) ?? null;
}

/** Turns a saved diff into the content of a decision. Empty if the diff's run has been pruned. */
export function diffContent({ project, evidence }: Runtime, diff: EvidenceRef | null): Content[] {
  if (!diff || !statOf(evidence.path(diff.path))) return [];
  return [{ type: 'file', path: project.shorten(evidence.path(diff.path)), hash: diff.hash, snapshot: diff }];
}

/** The end of the last reply that an agent gave in a run. */
export function lastReply({ evidence }: Runtime, { visits }: RunHistory): string {
  const turn = [...visits.values()].flatMap(({ attempts }) => attempts).findLast(({ agent }) => agent);
  const bytes = turn?.result?.exitCode === 0 ? (turn.result.records[STDOUT]?.bytes ?? 0) : 0;
  if (!turn || bytes === 0) return '';
  const end = readRange(evidence.path(turn.dir, STDOUT), Math.max(0, bytes - REPLY_BYTES), REPLY_BYTES);
  return `${bytes > REPLY_BYTES ? '…' : ''}${end.toString().trim()}`;
}
