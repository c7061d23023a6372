import type { Recorded } from '../../core/journal/events.ts';
import type { EvidenceReader } from '../../core/next/context.ts';
import { relocatedEvent, relocatedEvidence, relocation } from '../../core/next/relocate.ts';
import { statOf } from '../../host/files/files.ts';
import type { Runtime } from '../runtime.ts';

/**
 * A run's events and evidence, with their absolute paths updated if the project has moved or a workflow has been
 * renamed.
 */
export function relocateRun(
  { project, evidence }: Runtime,
  events: Recorded[],
): { events: Recorded[]; evidence: EvidenceReader } {
  const relocate = relocation(events, {
    root: project.root,
    has: (name) => statOf(project.expand(name)) !== undefined,
  });
  if (!relocate) return { events, evidence };
  return {
    events: events.map((event) => relocatedEvent(event, relocate)),
    evidence: relocatedEvidence(evidence, relocate),
  };
}
