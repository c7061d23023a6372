import { type ReactNode, useEffect, useId, useRef } from 'react';
import { ActionError } from '../feedback/action-error.tsx';
import { Icon } from '../icon.tsx';

interface Props {
  title: string;
  /** The label of the submit button. */
  submitLabel: string;
  isDangerous?: boolean;
  action: { isPending: boolean; error: Error | null };
  onSubmit(form: FormData): void;
  onClose(): void;
  children: ReactNode;
}

/** A modal form. The browser traps the focus inside it, and restores the focus when it closes. */
export function Dialog({ title, submitLabel, isDangerous, action, onSubmit, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="dialog" aria-labelledby={heading} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) onSubmit(new FormData(event.currentTarget));
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        <ActionError error={action.error} />
        <div className="actions">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button
            type="submit"
            className={`button ${isDangerous ? 'danger' : 'primary'}`}
            aria-disabled={action.isPending}
          >
            {action.isPending && <Icon name="running" />}
            {submitLabel}
          </button>
        </div>
      </form>
    </dialog>
  );
}
