import { indent } from '../../../cli/render/text.ts';
import type { DemoPart } from '../../../feature.ts';
import { renderFinding } from './finding.ts';

export const PULSE_DEMO: DemoPart = {
  aboutHealthyWeek: 'Pulse compares each run with those before it, and has nothing to say.',
  afterMorning: ({ pulse }, session) =>
    pulse.findings.map((finding) => {
      const text = renderFinding(finding, session, Date.now(), { withAdvice: false });
      return `Pulse caught it on that run, with no model and no set-up:\n\n${indent(text)}`;
    }),
  suggestions: ({ pulse }, session) =>
    pulse.findings.map(({ id }) => ['Accept the new column', session.command('dismiss', id)]),
};
