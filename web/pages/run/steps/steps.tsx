import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import type { DefinitionView, RunView } from '../../../api/types.ts';
import { useClock } from '../../../lib/clock.ts';
import { useParams } from '../../../lib/use-params.ts';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Outline } from './outline.tsx';
import { StepPanel } from './step-panel.tsx';
import { timeScale } from './time-scale.ts';
import { defaultStep, definitionOf, treeOf } from './tree.ts';

export function Steps({ run }: { run: RunView }): ReactNode {
  const { id, steps, status, finished_at } = run;
  // A run's YAML can be replaced during its preflight, before its first step.
  const definition = useGet<DefinitionView>(
    path`/api/runs/${id}/definition`,
    ({ type }) => type === 'run.preflighted',
  ).data;
  const asked = useParams().get('step');
  const now = useClock((time) => (finished_at ? Date.parse(finished_at) : Math.ceil(time / 1000) * 1000));
  const tree = useMemo(() => treeOf(steps, definition), [steps, definition]);
  const scale = useMemo(() => timeScale(steps, now), [steps, now]);
  const selected = steps.findLast((step) => step.path === asked || step.id === asked) ?? defaultStep(steps, status);
  const container = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // On a narrow screen, the step that was asked for is below the outline and may be out of sight.
    const panel = asked ? container.current?.lastElementChild : undefined;
    if (panel && panel.getBoundingClientRect().top > innerHeight * 0.8) panel.scrollIntoView();
  }, [asked]);
  return (
    <div ref={container} className="run-steps">
      <Card
        title="Steps"
        aside={
          steps.some(({ kind }) => kind === 'checkpoint' || kind === 'wait') && <small>Waits are drawn short</small>
        }
      >
        <div className="outline">
          <Outline nodes={tree} depth={0} scale={scale} selected={selected?.path ?? ''} />
        </div>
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
