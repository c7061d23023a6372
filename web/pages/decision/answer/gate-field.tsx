import type { ReactNode } from 'react';
import type { DecisionView } from '../../../api/types.ts';
import { canonicalJson, describeValue, reveal } from '../../../lib/core.ts';

type Field = DecisionView['fields'][number];
type Value = Field['value'];

/** What a field's control starts with. A box that is typed in holds text, and any other control holds the value itself. */
export function initialEntry({ type, choices, value }: Field): Value {
  if (choices) return type === 'array' ? (value ?? []) : value;
  if (type === 'boolean' || type === 'string') return value;
  return value === null ? '' : JSON.stringify(value);
}

/** The inputs of an answer. What was typed is sent as text, because parsing it here would turn 3.10 into 3.1. */
export function inputsToSend(fields: Field[], entryOf: (field: Field) => Value): object {
  const picked: [string, Value][] = [];
  const typed: [string, string][] = [];
  for (const field of fields) {
    const { name, type, choices, required } = field;
    const entry = entryOf(field);
    if (entry === null) continue;
    if (choices || typeof entry !== 'string') picked.push([name, entry]);
    else if (entry.trim() || (type === 'string' && !required)) typed.push([name, entry]);
  }
  return { inputs: Object.fromEntries(picked), typed_inputs: Object.fromEntries(typed) };
}

export function GateField({
  field,
  entry,
  onChange,
}: {
  field: Field;
  entry: Value;
  onChange(entry: Value): void;
}): ReactNode {
  const { name, type, description, required } = field;
  const isSeveral = field.choices !== null && type === 'array';
  const choices = field.choices ?? (type === 'boolean' ? [true, false] : undefined);
  const picked = isSeveral ? (entry as Value[]) : [entry];
  const about = [description, isSeveral ? `${picked.length} of ${choices?.length} chosen` : required && 'required'];
  const label = (
    <>
      {name} <small>{reveal(about.filter(Boolean).join(' · '))}</small>
    </>
  );
  if (!choices)
    return (
      <label className="field">
        <span>{label}</span>
        <textarea
          name={`input.${name}`}
          rows={type === 'number' ? 1 : 2}
          value={String(entry ?? '')}
          onChange={({ target }) => onChange(target.value)}
        />
      </label>
    );
  const keys = new Set(picked.map(canonicalJson));
  const toggled = (choice: Value): Value[] =>
    choices.filter((each) => keys.has(canonicalJson(each)) !== (each === choice));
  return (
    <fieldset className="choices">
      <legend>{label}</legend>
      {isSeveral && choices.length > 1 && (
        <button type="button" className="button" onClick={() => onChange(keys.size === choices.length ? [] : choices)}>
          {keys.size === choices.length ? 'Choose none' : 'Choose all'}
        </button>
      )}
      <div>
        {choices.map((choice) => (
          <label key={canonicalJson(choice)} className="checkbox">
            <input
              type={isSeveral ? 'checkbox' : 'radio'}
              name={`input.${name}`}
              checked={keys.has(canonicalJson(choice))}
              onChange={() => onChange(isSeveral ? toggled(choice) : choice)}
            />
            <span>{reveal(describeValue(choice))}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
