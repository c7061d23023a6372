import type { ReactNode } from 'react';
import { Paged } from '../../../ui/lists/paged.tsx';
import type { AttemptProps } from './attempt-panel.tsx';
import { ToolCall } from './tool-call.tsx';

export function AttemptCalls({ attempt: { tool_calls } }: AttemptProps): ReactNode {
  return (
    <Paged items={tool_calls} pageSize={100}>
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
              failure={refused ? 'Refused' : undefined}
            />
          ))}
        </div>
      )}
    </Paged>
  );
}
