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
  const text = value === null ? '' : isJson ? JSON.stringify(value, null, 2) : String(value);
  const control = { name: fieldName(input), defaultValue: text, required: required || type !== 'string' };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: one of the two controls is always in it.
    <label className="field">
      <span>
        {name} <small>{[isJson ? `a JSON ${type}` : type, required && 'required'].filter(Boolean).join(', ')}</small>
      </span>
      {isJson || text.includes('\n') ? (
        <textarea {...control} rows={4} spellCheck={false} onInput={isJson ? checkJson : undefined} />
      ) : (
        <input {...control} type={type === 'number' ? 'number' : 'text'} step="any" />
      )}
      {description && <small>{description}</small>}
    </label>
  );
}

export function readInputs(inputs: InputView[], form: FormData): Record<string, unknown> {
  const read = (input: InputView): unknown => {
    const text = form.get(fieldName(input));
    if (input.type === 'boolean') return text !== null;
    if (input.type === 'string') return text;
    return input.type === 'number' ? Number(text) : JSON.parse(String(text));
  };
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
