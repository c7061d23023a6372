import { Link } from 'wouter';
import type { ConsoleFeature } from '../slots.ts';
import { useBlockedUpgrades } from './attention.tsx';
import { UpgradesPage } from './fleet/upgrades-page.tsx';
import { upgradesLink } from './links.ts';
import { OldContractNotice, UpgradesBeforeRun } from './run-page.tsx';
import { WorkflowUpgradesPage } from './workflow/workflow-upgrades-page.tsx';

export const upgrades: ConsoleFeature = {
  routes: [
    { path: '/upgrades', render: () => <UpgradesPage /> },
    { path: '/upgrades/:name', render: (name) => <WorkflowUpgradesPage workflow={name} /> },
  ],
  navigation: { href: '/upgrades', label: 'Upgrades', icon: 'ladder' },
  decisionKinds: {
    upgrade: {
      label: 'Blocked upgrade',
      icon: 'ladder',
      hidesStep: true,
      resultLink: ({ workflow }) => ({ href: upgradesLink(workflow), label: 'See its upgrades' }),
    },
  },
  home: { useAttention: useBlockedUpgrades },
  run: { Notices: OldContractNotice, Tile: UpgradesBeforeRun },
  workflow: {
    figures: ({ name, contract }) => [
      {
        label: 'Contract',
        value: contract ?? 'None',
        detail: contract && <Link href={upgradesLink(name)}>Its upgrades</Link>,
      },
    ],
  },
};
