import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Icon } from './icon.tsx';
import { Refusal } from './refusal.tsx';

interface Props {
  title: string;
  /** The words on the button that does it. */
  verb: string;
  isDangerous?: boolean;
  action: { isPending: boolean; error: Error | null };
  onSubmit(form: FormData): void;
  onClose(): void;
  children: ReactNode;
}

/** A modal form. The browser holds the focus inside it, and gives it back on closing. */
export function Dialog({ title, verb, isDangerous, action, onSubmit, onClose, children }: Props): ReactNode {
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
        <Refusal error={action.error} />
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
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
