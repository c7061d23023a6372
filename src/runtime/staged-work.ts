import { secretsOf } from '../core/definition/agent-settings.ts';
import { isTask } from '../core/definition/workflow.ts';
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

/** Covers the secrets of a run that changes a workflow, and those of the workflow: its files may spell one out. */
export async function maskerFor(runtime: Runtime, workflow: string, definition: EvidenceRef): Promise<Masker> {
  const { project, evidence, environment } = runtime;
  const settings = runtime.settings();
  const own = await new DefinitionLoader(project, settings).load({
    name: workflow,
    path: project.workflowFile(workflow) ?? '',
  });
  const steps = [...openSnapshot(evidence, definition).values(), ...(own ? [own] : [])].flatMap((kept) =>
    [...kept.workflow.all.values()].filter(isTask),
  );
  const names = [
    ...steps.flatMap((step) => Object.values(step.secrets)),
    ...[...settings.agents.values()].flatMap(secretsOf),
  ];
  return new Secrets(project, environment).masker(names);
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
