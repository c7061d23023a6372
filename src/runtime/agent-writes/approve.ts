import { type Content, contentOf, type Decision, isConsentOfPerson } from '../../core/decisions/decision.ts';
import { isInside } from '../../host/files/files.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { agentWritesFor, deleteAgentWrite } from '../../host/store/records/agent-writes.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { Writer } from '../../host/store/store.ts';
import type { Runtime } from '../runtime.ts';

/**
 * The real paths of the content that a person consented to in a decision. Empty if it was answered in any other way.
 * With `forIgnored`, it leaves out git reviews, because they do not show ignored files.
 */
export function consentedPaths(
  { project, evidence }: Runtime,
  decision: Decision | undefined,
  forIgnored = false,
): string[] {
  const pathOf = (item: Content): string[] =>
    item.type !== 'step' ? [project.expand(item.path)] : item.dir ? [evidence.outputDir({ dir: item.dir })] : [];
  const content = decision && isConsentOfPerson(decision) ? contentOf(decision) : [];
  return existing(content.filter(({ type }) => !forIgnored || type !== 'git').flatMap(pathOf));
}

/**
 * Deletes the records of agent writes that a person has just approved, so that scripts which run that content are no
 * longer confined.
 */
export async function forgetApprovedWrites(runtime: Runtime, { db }: Writer, decision: Decision): Promise<void> {
  const approved = consentedPaths(runtime, decision);
  const run = approved.length > 0 && decision.run ? await findRun(db, decision.run) : undefined;
  for (const write of run ? await agentWritesFor(db, run.root) : []) {
    const path = runtime.project.expand(write.path);
    const shown = write.ignored ? consentedPaths(runtime, decision, true) : approved;
    if (!write.pending && shown.some((folder) => isInside(folder, path))) await deleteAgentWrite(db, write);
  }
}
