import { links } from '../../lib/links.ts';
import type { ConsoleFeature } from '../slots.ts';
import { DecisionFindings } from './decision-page.tsx';
import { useUrgentCount, useUrgentFindings } from './findings/attention.tsx';
import { FindingLink } from './findings/finding-link.tsx';
import { WorkflowFindings } from './findings/finding-list.tsx';
import { FindingPage } from './findings/finding-page.tsx';
import { FindingsPage } from './findings/findings-page.tsx';
import { RunFindings, runFacts } from './run-page.tsx';
import { Trends } from './trends.tsx';
import { BadVerdicts, VERDICT_COLUMNS, verdictFigures } from './verdict.tsx';

export const pulse: ConsoleFeature = {
  routes: [
    { path: '/findings', render: () => <FindingsPage /> },
    { path: '/findings/:id', render: (id) => <FindingPage id={id} /> },
  ],
  navigation: { href: '/findings', label: 'Findings', icon: 'pulse', useCount: useUrgentCount },
  decisionKinds: {
    repair: {
      label: 'Repair',
      icon: 'tool',
      resultLink: ({ workflow }) => ({ href: links.workflow(workflow), label: 'See the workflow' }),
    },
  },
  idLinks: { f: FindingLink },
  decision: { Aside: DecisionFindings },
  home: {
    useAttention: useUrgentFindings,
    filters: [
      { after: 'Failing', id: 'findings', label: 'With findings', matches: (row) => row.pulse.open_findings > 0 },
    ],
    columns: VERDICT_COLUMNS,
    RowNote: BadVerdicts,
  },
  run: { facts: runFacts, Section: RunFindings },
  workflow: {
    tabs: [{ id: 'findings', label: 'Findings', Content: WorkflowFindings }],
    figures: verdictFigures,
    History: Trends,
  },
};
