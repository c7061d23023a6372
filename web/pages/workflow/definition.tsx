import type { ReactNode } from 'react';
import type { WorkflowView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { Capped } from '../../ui/capped.tsx';
import { Card } from '../../ui/card.tsx';

/** Its YAML, numbered, with the lines that have a problem marked. */
export function Definition({ workflow: { file, source, problems } }: { workflow: WorkflowView }): ReactNode {
  const faulty = new Set(problems.flatMap((problem) => (problem.file === file ? problem.line : [])));
  return (
    <Card title={file}>
      <Capped items={source.trimEnd().split('\n')} step={1000}>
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
      </Capped>
    </Card>
  );
}
