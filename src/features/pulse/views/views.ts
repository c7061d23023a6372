import type { AddedToWorkflow, Views } from '../../../runtime/feature/views.ts';
import { samplesByStatus } from '../../../runtime/feature/views.ts';
import { FINDING_STATUSES } from '../model/finding.ts';
import type { PulseStatus } from './pulse-status.ts';
import type { PulseView } from './pulse-view.ts';
import { pulseView } from './pulse-view.ts';

export const PULSE_VIEWS: Views = {
  run: async (runtime, run, events) => ({ pulse: await pulseView(runtime, run, events) }),

  async status(runtime, fleet) {
    const pulseOf = await (await import('./pulse-status.ts')).pulseViewer(runtime);
    const workflows: Partial<AddedToWorkflow>[] = [];
    for (const { listing, recent } of fleet.workflows)
      workflows.push({ pulse: await pulseOf(listing.name, recent, listing.goals) });
    return { workflows };
  },

  measures: async ({ store }) => [
    {
      name: 'countersign_findings',
      help: "Pulse's findings.",
      samples: await samplesByStatus(store.db, 'findings', FINDING_STATUSES),
    },
  ],
};

declare module '../../../runtime/feature/views.ts' {
  interface AddedToRun {
    pulse: PulseView;
  }
  interface AddedToWorkflow {
    pulse: PulseStatus;
  }
}
