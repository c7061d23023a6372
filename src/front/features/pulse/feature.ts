import * as z from 'zod/mini';
import type { FrontFeature } from '../../feature.ts';
import { renderPulseSection } from './render/run-section.ts';

export const pulse: FrontFeature = {
  commands: {
    heading: 'Pulse',
    after: 'retract',
    loaders: {
      findings: async () => (await import('./commands/findings.ts')).findings,
      ack: async () => (await import('./commands/findings.ts')).ack,
      dismiss: async () => (await import('./commands/findings.ts')).dismiss,
      undismiss: async () => (await import('./commands/findings.ts')).undismiss,
      repair: async () => (await import('./commands/repair.ts')).repair,
    },
  },
  sectionAfterSteps: renderPulseSection,
  besideAnswer: ({ pulse: { findings } }) => ({
    title: 'What Pulse found in this run',
    items: findings.map(({ message, rule, step, severity, status }) => ({
      text: message,
      detail: [step, rule, severity, status.replaceAll('_', ' ')].filter(Boolean).join(' · '),
      isUrgent: severity === 'high' && status === 'open',
    })),
  }),
  show: { finding: async (session, id) => (await import('./commands/findings.ts')).showFinding(session, id) },
  afterAnswer: async (session, decision) =>
    decision.kind === 'repair'
      ? (await import('./commands/repair.ts')).showAnsweredRepair(session, decision)
      : undefined,
  status: async () => (await import('./render/status.ts')).PULSE_STATUS,
  demo: async () => (await import('./render/demo.ts')).PULSE_DEMO,
  routes: async () => [
    ...(await import('./routes/findings.ts')).FINDING_ROUTES,
    ...(await import('./routes/repairs.ts')).REPAIR_ROUTES,
    ...(await import('./routes/trends.ts')).TREND_ROUTES,
  ],
  apiFields: () => ({ run: { pulse: z.object({ status: z.string() }) } }),
  mcpTools: async () => (await import('./mcp-tools.ts')).FINDING_TOOLS,
};
