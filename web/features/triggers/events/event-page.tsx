import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { Json } from '../../../content/json/json.tsx';
import { reveal } from '../../../lib/core.ts';
import { formatMoment } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { ActionButton } from '../../../ui/controls/action-button.tsx';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Page } from '../../../ui/layout/page.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { RunLink } from '../../../ui/text/run-link.tsx';
import type { EventDetail, EventView } from '../types.ts';
import { eventLink } from './event-list.tsx';
import { EventOutcome } from './event-outcome.tsx';

export function EventPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useGet<EventDetail>(path`/api/trigger-events/${id}`)}>
      {({ workflow, summary, source, at, outcome, reason, run, replay_of, payload }) => (
        <Page
          title={reveal(summary)}
          breadcrumbs={[[workflow, links.workflow(workflow)]]}
          badge={<EventOutcome outcome={outcome} isBadge />}
          actions={payload && <ReplayButton id={id} workflow={workflow} />}
        >
          <Facts
            as="strip"
            of={{
              Source: reveal(source),
              Came: formatMoment(at),
              Run: run && <RunLink id={run} />,
              'Replay of': replay_of && <Link href={eventLink(replay_of)}>An earlier event</Link>,
              Id: id,
            }}
          />
          {reason && (
            <p className="card padded pre-wrap">
              <LinkedText text={reason} />
            </p>
          )}
          <Card title="Payload" isPadded={!payload}>
            {payload ? <Json text={JSON.stringify(payload)} /> : <p className="muted">It is no longer kept.</p>}
          </Card>
        </Page>
      )}
    </Loaded>
  );
}

function ReplayButton({ id, workflow }: { id: string; workflow: string }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <ActionButton<EventView>
      label="Run again"
      icon="play"
      url={path`/api/trigger-events/${id}/replay`}
      question="Run this event again?"
      onDone={(event) => navigate(event.run ? links.run(event.run) : eventLink(event.id))}
    >
      <p>It goes to the triggers of {workflow} as they are now, even if it has already started a run.</p>
    </ActionButton>
  );
}
