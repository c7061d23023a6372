import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import type { PageRoute } from '../features/slots.ts';
import { FEATURES } from '../features.ts';
import { DecisionPage } from '../pages/decision/decision-page.tsx';
import { DecisionsPage } from '../pages/decision/decisions-page.tsx';
import { DiffPage } from '../pages/diff/diff-page.tsx';
import { HomePage } from '../pages/home/home-page.tsx';
import { RunPage } from '../pages/run/run-page.tsx';
import { RunsPage } from '../pages/run/runs-page.tsx';
import { SpendPage } from '../pages/spend/spend-page.tsx';
import { WorkflowPage } from '../pages/workflow/workflow-page.tsx';
import { Empty } from '../ui/feedback/empty.tsx';
import { Page } from '../ui/layout/page.tsx';

const ROUTES: PageRoute[] = [
  { path: '/', render: () => <HomePage /> },
  { path: '/decisions', render: () => <DecisionsPage /> },
  { path: '/decisions/:id', render: (id) => <DecisionPage id={id} /> },
  { path: '/runs', render: () => <RunsPage /> },
  { path: '/runs/:id', render: (id) => <RunPage id={id} /> },
  { path: '/runs/:id/diff', render: (id) => <DiffPage id={id} /> },
  { path: '/spend', render: () => <SpendPage /> },
  { path: '/workflows/:name', render: (name) => <WorkflowPage name={name} /> },
  ...FEATURES.flatMap(({ routes }) => routes ?? []),
];

/** The router's own parameters are only partly decoded, and a workflow's name may contain any character. */
const idInAddress = (): string => decodeURIComponent(location.pathname.split('/')[2] ?? '');

export function Routes(): ReactNode {
  return (
    <Switch>
      {ROUTES.map(({ path, render }) => (
        <Route key={path} path={path}>
          {() => render(idInAddress())}
        </Route>
      ))}
      <Route path="/workflows">
        <Redirect to="/" replace />
      </Route>
      <Route>
        <Page title="Not found">
          <Empty icon="search" title="There is no page at this address">
            <Link href="/">Go to Home</Link>
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
