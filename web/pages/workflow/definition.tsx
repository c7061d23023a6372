import type { ReactNode } from 'react';
import type { WorkflowView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';

/** A workflow's YAML with line numbers. Lines that have a problem are highlighted. */
export function Definition({ workflow: { file, source, problems } }: { workflow: WorkflowView }): ReactNode {
  const faulty = new Set(problems.flatMap((problem) => (problem.file === file ? problem.line : [])));
  return (
    <Card title={file}>
      <Paged items={source.trimEnd().split('\n')} pageSize={1000}>
        {(lines) => (
          <div className="diff listing">
            {lines.map((line, index) => (
              <div key={index} className={faulty.has(index + 1) ? 'diff-removed' : undefined}>
                <span aria-hidden="true">{index + 1}</span>
                <code>{reveal(line)}</code>
              </div>
            ))}
          </div>
        )}
      </Paged>
    </Card>
  );
}
