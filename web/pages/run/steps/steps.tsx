import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import type { DefinitionView, RunView } from '../../../api/types.ts';
import { useClock } from '../../../lib/clock.ts';
import { useParams } from '../../../lib/use-params.ts';
import { Tabs } from '../../../ui/controls/tabs.tsx';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Diagram } from '../../diagram/diagram.tsx';
import { Outline } from './outline.tsx';
import { selectedStep } from './selected-step.ts';
import { StepPanel } from './step-panel.tsx';
import { timeScale } from './time-scale.ts';
import { definitionOf, treeOf } from './tree.ts';

const VIEWS = [
  { id: '', label: 'Timeline' },
  { id: 'diagram', label: 'Diagram' },
];

export function Steps({ run }: { run: RunView }): ReactNode {
  const { id, steps, finished_at } = run;
  // A run's YAML can be replaced during its preflight, before its first step.
  const definition = useGet<DefinitionView>(
    path`/api/runs/${id}/definition`,
    ({ type }) => type === 'run.preflighted',
  ).data;
  const { get } = useParams();
  const asked = get('step');
  const view = get('view') === 'diagram' ? 'diagram' : '';
  const now = useClock((time) => (finished_at ? Date.parse(finished_at) : Math.ceil(time / 1000) * 1000));
  const tree = useMemo(() => treeOf(steps, definition), [steps, definition]);
  const scale = useMemo(() => timeScale(steps, now), [steps, now]);
  const selected = selectedStep(run, asked);
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The step that was asked for may be out of sight: below the outline on a narrow screen, or above a loop's items.
    const panel = asked ? container.current?.lastElementChild : undefined;
    const { top = 0, bottom = 0 } = panel?.getBoundingClientRect() ?? {};
    if (top > innerHeight * 0.8 || bottom < innerHeight * 0.2) panel?.scrollIntoView();
  }, [asked]);
  return (
    <div ref={container} className="run-steps">
      <Card
        title="Steps"
        aside={<Tabs as="chips" label="View of the steps" param="view" tabs={VIEWS} current={view} />}
      >
        {view === 'diagram' ? (
          definition && <Diagram definition={definition} run={run} selected={selected} />
        ) : (
          <div ref={revealSelected} className="outline">
            <Outline nodes={tree} depth={0} scale={scale} selected={selected?.path ?? ''} />
            {steps.some(({ kind }) => kind === 'checkpoint' || kind === 'wait') && (
              <small className="outline-note">Waits are drawn short</small>
            )}
          </div>
        )}
      </Card>
      {selected ? (
        <StepPanel
          key={selected.path}
          run={run}
          step={selected}
          definition={definition && definitionOf(selected, definition)}
        />
      ) : (
        <div className="card">
          <Empty icon="run" title={finished_at ? 'No step ran' : 'No step has started yet'} />
        </div>
      )}
    </div>
  );
}

/** Scrolls a long outline to the selected step, without moving the page. */
function revealSelected(outline: HTMLElement | null): void {
  const line = outline?.querySelector('[aria-current="true"]');
  if (!outline || !line) return;
  outline.scrollTop +=
    line.getBoundingClientRect().top - outline.getBoundingClientRect().top - outline.clientHeight / 2;
}
