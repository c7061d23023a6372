import { type ReactNode, useState } from 'react';
import { Json } from '../../../content/json/json.tsx';
import { PlainText } from '../../../content/plain-text.tsx';
import { reveal } from '../../../lib/core.ts';
import { Icon } from '../../../ui/icon.tsx';
import { StatusIndicator } from '../../../ui/status/status-indicator.tsx';

interface Props {
  tool: string;
  input: unknown;
  output: string | undefined;
  /** The label to show if the call failed or was refused. */
  failure: string | undefined;
}

export function ToolCall({ tool, input, output, failure }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const given = JSON.stringify(input ?? {});
  return (
    <div className="tool-call">
      <button type="button" className="disclosure" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <code className="truncate">
          <strong>{reveal(tool)}</strong> <span className="muted">{reveal(given.slice(0, 200))}</span>
        </code>
        {failure && <StatusIndicator status="failed" label={failure} />}
        <Icon name="chevron" />
      </button>
      {isOpen && <Json text={given} />}
      {isOpen && output && <PlainText text={output} />}
    </div>
  );
}
