import type { ReactNode } from 'react';

export function NoteField({
  name,
  label,
  isRequired,
}: {
  name: string;
  label: string;
  isRequired?: boolean;
}): ReactNode {
  return (
    <label className="field">
      <span>
        {label} <small>{isRequired ? 'required' : 'optional'}</small>
      </span>
      <textarea name={name} rows={3} required={isRequired} />
    </label>
  );
}
