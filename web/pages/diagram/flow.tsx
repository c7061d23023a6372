import type { ReactNode } from 'react';
import type { OutlineRoute, OutlineStep, StepView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { Paged } from '../../ui/lists/paged.tsx';
import type { RunPath } from './run-path.ts';
import { StepHeading } from './step-heading.tsx';
import { destinationOf } from './wording.ts';

export interface Drawing {
  /** Undefined if no run is drawn. */
  path: RunPath | undefined;
  selected: StepView | undefined;
}

interface Props {
  steps: OutlineStep[];
  label: string;
  isParallel?: boolean;
  drawing: Drawing;
}

/** A list of steps, one below another or side by side. */
export function Flow({ steps, label, isParallel, drawing }: Props): ReactNode {
  return (
    <Paged items={steps} pageSize={100}>
      {(shown) => (
        <ol className={isParallel ? 'flow flow-parallel' : 'flow'} aria-label={label}>
          {shown.map((step) => (
            <FlowStep key={step.id} step={step} drawing={drawing} />
          ))}
        </ol>
      )}
    </Paged>
  );
}

function FlowStep({ step, drawing }: { step: OutlineStep; drawing: Drawing }): ReactNode {
  const { id, address, kind, when, loop, parallel, steps, routes } = step;
  const passage = drawing.path?.get(address);
  const status = drawing.path && (passage?.visit.status ?? 'pending');
  return (
    <li className="flow-step" data-status={status} data-skipped={passage?.statuses.has('skipped') || undefined}>
      <div className={when ? 'flow-branch' : undefined}>
        {when && (
          <p className="flow-condition">
            <span>
              only if <code>{reveal(when)}</code>
            </span>
          </p>
        )}
        <div className={kind === 'group' ? 'flow-frame' : `flow-box flow-${kind}`}>
          <StepHeading step={step} passage={passage} drawing={drawing} />
          {routes.length > 0 && (
            <ul className="flow-routes" aria-label={`Where ${id} leads`}>
              {routes.map((route) => (
                <RouteLine key={route.option} route={route} times={passage?.routes.get(route.option) ?? 0} />
              ))}
            </ul>
          )}
          {kind === 'group' && (
            <Flow steps={steps} label={`Steps of ${id}`} isParallel={!loop && parallel !== null} drawing={drawing} />
          )}
        </div>
      </div>
    </li>
  );
}

function RouteLine({ route, times }: { route: OutlineRoute; times: number }): ReactNode {
  return (
    <li data-jump={route.to} data-taken={times > 0}>
      <span>
        {route.label && <b>{reveal(route.label)}:</b>} <span className="muted">{destinationOf(route)}</span>
      </span>
      {times > 0 && <span className="count">{times > 1 ? `taken ${times} times` : 'taken'}</span>}
    </li>
  );
}
