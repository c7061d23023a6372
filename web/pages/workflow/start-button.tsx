import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { path } from '../../api/client.ts';
import { useWorkflow } from '../../api/queries.ts';
import type { RunView } from '../../api/types.ts';
import { links } from '../../lib/links.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';
import { InputField, readInputs } from './input-field.tsx';

interface Props {
  label: string;
  workflow: string;
  variant?: 'primary';
  /** An earlier run's inputs, to start from in place of the defaults. */
  given?: RunView['inputs'];
}

export function StartButton({ label, workflow, variant, given = {} }: Props): ReactNode {
  const [, navigate] = useLocation();
  const inputs = useWorkflow(workflow).data?.inputs;
  if (!inputs) return null;
  return (
    <ActionButton<RunView>
      label={label}
      icon="play"
      variant={variant}
      url={path`/api/workflows/${workflow}/runs`}
      question={`Start a run of ${workflow}`}
      bodyOf={(form) => ({ typed_inputs: readInputs(inputs, form), hold: form.has('hold') })}
      onDone={({ id }) => navigate(links.run(id))}
    >
      {inputs.map((input) => (
        <InputField
          key={input.name}
          input={input}
          value={Object.hasOwn(given, input.name) ? given[input.name] : input.default}
        />
      ))}
      <label className="checkbox">
        <input type="checkbox" name="hold" />
        <span className="lines">
          Hold at soft gates
          <small>No timer answers for you in this run.</small>
        </span>
      </label>
    </ActionButton>
  );
}
