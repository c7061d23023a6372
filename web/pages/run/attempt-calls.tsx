import type { ReactNode } from 'react';
import { Capped } from '../../ui/capped.tsx';
import type { AttemptProps } from './attempt-panel.tsx';
import { ToolCall } from './tool-call.tsx';

export function AttemptCalls({ attempt: { tool_calls } }: AttemptProps): ReactNode {
  return (
    <Capped items={tool_calls} step={100}>
      {(shown) => (
        <div className="padded stack">
          <small>
            Its calls to the engine's tools, as the engine saw them. The conversation is the agent's own account.
          </small>
          {shown.map(({ tool, arguments: given, refused }, index) => (
            <ToolCall
              key={index}
              tool={tool ?? 'unnamed'}
              input={given}
              output={refused?.message}
              fault={refused ? 'Refused' : undefined}
            />
          ))}
        </div>
      )}
    </Capped>
  );
}
