import { type ReactNode, useState } from 'react';
import { Json } from '../../content/json.tsx';
import { PlainText } from '../../content/plain-text.tsx';
import { reveal } from '../../lib/core.ts';
import { Icon } from '../../ui/icon.tsx';
import { Mark } from '../../ui/mark.tsx';

interface Props {
  tool: string;
  input: unknown;
  output: string | undefined;
  /** A word for how it went wrong, if it did. */
  fault: string | undefined;
}

export function ToolCall({ tool, input, output, fault }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const given = JSON.stringify(input ?? {});
  return (
    <div className="tool-call">
      <button type="button" className="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <code className="clip">
          <strong>{reveal(tool)}</strong> <span className="muted">{reveal(given.slice(0, 200))}</span>
        </code>
        {fault && <Mark status="failed" label={fault} />}
        <Icon name="chevron" />
      </button>
      {isOpen && <Json text={given} />}
      {isOpen && output && <PlainText text={output} />}
    </div>
  );
}
