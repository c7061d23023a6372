import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { DecisionPage } from '../pages/decision/decision-page.tsx';
import { DecisionsPage } from '../pages/decision/decisions-page.tsx';
import { FindingPage } from '../pages/finding/finding-page.tsx';
import { FindingsPage } from '../pages/finding/findings-page.tsx';
import { HomePage } from '../pages/home/home-page.tsx';
import { RunPage } from '../pages/run/run-page.tsx';
import { RunsPage } from '../pages/run/runs-page.tsx';
import { StandingPage } from '../pages/upgrades/standing-page.tsx';
import { UpgradesPage } from '../pages/upgrades/upgrades-page.tsx';
import { WorkflowPage } from '../pages/workflow/workflow-page.tsx';
import { Empty } from '../ui/empty.tsx';
import { Page } from '../ui/page.tsx';

/** The router decodes only some characters, and a workflow's name may hold any. */
const named = (): string => decodeURIComponent(location.pathname.split('/')[2] ?? '');

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={HomePage} />
      <Route path="/decisions" component={DecisionsPage} />
      <Route path="/decisions/:id">{() => <DecisionPage id={named()} />}</Route>
      <Route path="/runs" component={RunsPage} />
      <Route path="/runs/:id">{() => <RunPage id={named()} />}</Route>
      <Route path="/findings" component={FindingsPage} />
      <Route path="/findings/:id">{() => <FindingPage id={named()} />}</Route>
      <Route path="/upgrades" component={UpgradesPage} />
      <Route path="/upgrades/:name">{() => <StandingPage workflow={named()} />}</Route>
      <Route path="/workflows/:name">{() => <WorkflowPage name={named()} />}</Route>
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
