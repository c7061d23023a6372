import type { ReactNode } from 'react';
import type { RunView } from '../../../api/types.ts';
import { shortPath } from '../../../lib/core.ts';
import { Card } from '../../../ui/layout/card.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import { LoopItems } from './loop-items.tsx';

/** A card for each outermost `for_each` loop. A loop inside an item shows its own items when it is selected. */
export function RunLoops({ run, areIndependent }: { run: RunView; areIndependent: boolean }): ReactNode {
  const independent = new Set(run.loops.map(({ path }) => path));
  const loops = run.steps.filter(
    (step) => step.item_count !== null && step.item === null && independent.has(step.path) === areIndependent,
  );
  return (
    <Paged items={loops} pageSize={3}>
      {(shown) =>
        shown.map((loop) => (
          <Card key={loop.path} title={`Items of ${shortPath(loop.path)}`}>
            <LoopItems run={run} loop={loop} />
          </Card>
        ))
      }
    </Paged>
  );
}
