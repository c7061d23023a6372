import type { FormEvent, ReactNode } from 'react';
import type { InputView } from '../../api/types.ts';

const fieldName = ({ name }: InputView): string => `input.${name}`;

export function InputField({ input, value }: { input: InputView; value: unknown }): ReactNode {
  const { name, type, required, description } = input;
  if (type === 'boolean')
    return (
      <label className="checkbox">
        <input type="checkbox" name={fieldName(input)} defaultChecked={value === true} />
        <span className="lines">
          {name}
          {description && <small>{description}</small>}
        </span>
      </label>
    );
  const isJson = type === 'array' || type === 'object';
  const shown = value === null ? '' : isJson ? JSON.stringify(value, null, 2) : String(value);
  // An earlier run's inputs come with their secrets masked, and the mask must not be sent as if it were the value.
  const isMasked = value !== input.default && shown.includes('***') && !String(input.default).includes('***');
  const text = isMasked ? '' : shown;
  const control = { name: fieldName(input), defaultValue: text, required: required || isMasked || type !== 'string' };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: one of the two controls is always in it.
    <label className="field">
      <span>
        {name} <small>{[isJson ? `a JSON ${type}` : type, required && 'required'].filter(Boolean).join(', ')}</small>
      </span>
      {isJson || text.includes('\n') ? (
        <textarea {...control} rows={4} spellCheck={false} onInput={isJson ? checkJson : undefined} />
      ) : (
        <input {...control} type="text" spellCheck={type === 'string'} />
      )}
      {isMasked && <small>The earlier value is shown masked, so give it again.</small>}
      {description && <small>{description}</small>}
    </label>
  );
}

/** Each input as it was typed. The server reads the text, because a browser's numbers would round a long id. */
export function readInputs(inputs: InputView[], form: FormData): Record<string, string> {
  const read = (input: InputView): string =>
    String(input.type === 'boolean' ? form.has(fieldName(input)) : form.get(fieldName(input)));
  return Object.fromEntries(inputs.map((input) => [input.name, read(input)]));
}

function checkJson({ currentTarget: field }: FormEvent<HTMLTextAreaElement>): void {
  try {
    JSON.parse(field.value);
    field.setCustomValidity('');
  } catch (error) {
    field.setCustomValidity(`This is not JSON: ${(error as Error).message}`);
  }
}
