import type { Content } from '../../core/decisions/decision.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { RunHistory } from '../../core/runs/run-history.ts';
import { secretsToMask } from '../../core/settings/secret-names.ts';
import { readRange, statOf } from '../../host/files/files.ts';
import { newId } from '../../host/ids.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { type Comparison, diffOf } from '../../host/staging/diff.ts';
import type { Runtime } from '../runtime.ts';

const REPLY_BYTES = 4000;

/** Masks what the engine says of a side run, as that run's own logs are masked. */
export function maskerFor({ project, environment, settings }: Runtime, { created }: RunHistory): Masker {
  const secrets = new Secrets(project, environment);
  return secrets.masker(secretsToMask(created.masks ?? [], settings(), secrets));
}

/** Keeps changes as a diff in a run's evidence. Null if there is nothing to show. */
export async function saveDiff(
  { evidence }: Runtime,
  run: string,
  compared: Comparison | Comparison[],
  masker: Masker,
): Promise<EvidenceRef | null> {
  const path = `${run}/decisions/${newId('copy')}/changes.diff`;
  return (await evidence.put(path, diffOf([compared].flat()), masker)) ?? null;
}

/** A kept diff as what a decision shows, and binds its answer to. Nothing if its run has been pruned. */
export function diffContent({ project, evidence }: Runtime, diff: EvidenceRef | null): Content[] {
  if (!diff || !statOf(evidence.path(diff.path))) return [];
  return [{ type: 'file', path: project.shorten(evidence.path(diff.path)), hash: diff.hash, snapshot: diff }];
}

/** The end of what a run's last agent said. */
export function lastReply({ evidence }: Runtime, { visits }: RunHistory): string {
  const turn = [...visits.values()].flatMap(({ attempts }) => attempts).findLast(({ agent }) => agent);
  const bytes = turn?.result?.exitCode === 0 ? (turn.result.records[STDOUT]?.bytes ?? 0) : 0;
  if (!turn || bytes === 0) return '';
  const end = readRange(evidence.path(turn.dir, STDOUT), Math.max(0, bytes - REPLY_BYTES), REPLY_BYTES);
  return `${bytes > REPLY_BYTES ? '…' : ''}${end.toString().trim()}`;
}
