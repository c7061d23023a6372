import { type ReactNode, useMemo } from 'react';
import type { DefinitionView, RunView, StepView } from '../../api/types.ts';
import { Empty } from '../../ui/feedback/empty.tsx';
import { Flow } from './flow.tsx';
import { JumpArrows } from './jump-arrows.tsx';
import { runPathOf } from './run-path.ts';

interface Props {
  definition: DefinitionView;
  /** The run whose path is drawn. */
  run?: RunView;
  selected?: StepView | undefined;
}

/**
 * A workflow as a flow chart, from top to bottom. It is made of nested lists, so that it wraps on a phone and a screen
 * reader follows its structure. Only the arrows of jumps are drawn over it, and each is also given in words.
 */
export function Diagram({ definition, run, selected }: Props): ReactNode {
  const path = useMemo(() => run && runPathOf(run), [run]);
  if (definition.steps.length === 0) return <Empty icon="workflow" title="It has no steps that can be drawn" />;
  const drawing = { path, selected };
  return (
    <div className="diagram">
      <Flow steps={definition.steps} label="Steps" drawing={drawing} />
      {definition.finally.length > 0 && (
        <div className="flow-frame flow-finally">
          <p className="flow-heading">
            <strong>finally</strong> <small>However the run ends</small>
          </p>
          <Flow steps={definition.finally} label="Finally" drawing={drawing} />
        </div>
      )}
      <JumpArrows />
    </div>
  );
}
