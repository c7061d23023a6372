import type { ReactNode } from 'react';
import type { DecisionView } from '../../../api/types.ts';
import { reveal } from '../../../lib/core.ts';
import { capitalise } from '../../../lib/format.ts';

type Option = DecisionView['options'][number];

interface Props {
  options: Option[];
  chosen: Option | undefined;
  isDisabled: boolean;
  onChoose(id: string): void;
}

export function OptionList({ options, chosen, isDisabled, onChoose }: Props): ReactNode {
  return (
    <fieldset className="options" disabled={isDisabled}>
      <legend className="visually-hidden">Options</legend>
      {options.map((option, index) => (
        <label key={option.id} className="option">
          <input type="radio" name="option" required checked={option === chosen} onChange={() => onChoose(option.id)} />
          <span className="lines">
            <strong>{reveal(option.label)}</strong>
            <small>
              {capitalise(option.effect)}
              {option.note_required && '; needs a note'}
            </small>
          </span>
          {!isDisabled && index < 9 && <kbd data-key={index + 1} />}
        </label>
      ))}
    </fieldset>
  );
}
