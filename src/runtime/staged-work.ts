import { secretsToMask, workflowSecrets } from '../core/definition/secret-names.ts';
import type { Content } from '../core/journal/decision.ts';
import { STDOUT } from '../core/journal/evidence.ts';
import type { Change } from '../core/journal/promotion.ts';
import type { EvidenceRef } from '../core/journal/run-events.ts';
import type { RunHistory } from '../core/journal/run-history.ts';
import type { Masker } from '../core/mask.ts';
import { readRange, statOf } from '../host/files.ts';
import { newId } from '../host/ids.ts';
import { DefinitionLoader } from '../host/project/definitions.ts';
import { Secrets } from '../host/project/secrets.ts';
import { openSnapshot } from '../host/project/snapshot.ts';
import { diffOf } from '../host/staging/diff.ts';
import type { Runtime } from './runtime.ts';

const REPLY_BYTES = 4000;

/** The names of a workflow's secrets. Work in a copy of its folder masks them, since its files may spell one out. */
export async function secretsOfWorkflow({ project, settings }: Runtime, name: string): Promise<string[]> {
  const own = await new DefinitionLoader(project, settings()).load({ name, path: project.workflowFile(name) ?? '' });
  return own ? workflowSecrets(own.workflow) : [];
}

/** For what is said of a run that changes a workflow. Covers the secrets of both. */
export async function maskerFor(runtime: Runtime, workflow: string, definition: EvidenceRef): Promise<Masker> {
  const { project, evidence, environment, settings } = runtime;
  const names = [
    ...[...openSnapshot(evidence, definition).values()].flatMap((kept) => workflowSecrets(kept.workflow)),
    ...(await secretsOfWorkflow(runtime, workflow)),
  ];
  const secrets = new Secrets(project, environment);
  return secrets.masker(secretsToMask(names, settings(), secrets));
}

/** Keeps changes as a diff in a run's evidence. Null if there is nothing to show. */
export async function keepDiff(
  { evidence }: Runtime,
  run: string,
  { changes, before, after }: { changes: Change[]; before: string; after: string },
  masker: Masker,
): Promise<EvidenceRef | null> {
  const path = `${run}/decisions/${newId('copy')}/changes.diff`;
  return (await evidence.put(path, diffOf(changes, before, after), masker)) ?? null;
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
