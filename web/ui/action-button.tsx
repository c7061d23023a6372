import { type ReactNode, useState } from 'react';
import { useMayAct } from '../api/queries.ts';
import { useAction } from '../api/use-action.ts';
import { Dialog } from './dialog.tsx';
import { Icon, type IconName } from './icon.tsx';

interface Props<Result> {
  label: string;
  icon?: IconName;
  url: string;
  /** The dialog's title. */
  question: string;
  weight?: 'primary' | 'danger';
  /** The request's body, from the dialog's fields. */
  bodyOf?(form: FormData): object;
  onDone?(result: Result): void;
  /** What it will do, and any fields. */
  children: ReactNode;
}

/** A button that says what it will do, and asks before it does. */
export function ActionButton<Result>(props: Props<Result>): ReactNode {
  const { label, icon, url, question, weight, bodyOf, onDone, children } = props;
  const [isOpen, setOpen] = useState(false);
  const action = useAction<Result>(url, (result) => {
    setOpen(false);
    onDone?.(result);
  });
  if (!useMayAct()) return null;
  const open = (): void => {
    action.reset();
    setOpen(true);
  };
  return (
    <>
      <button type="button" className={weight === 'primary' ? 'button primary' : 'button'} onClick={open}>
        {icon && <Icon name={icon} />}
        {label}
      </button>
      {isOpen && (
        <Dialog
          title={question}
          verb={label}
          isDangerous={weight === 'danger'}
          action={action}
          onSubmit={(form) => action.mutate(bodyOf?.(form) ?? {})}
          onClose={() => setOpen(false)}
        >
          {children}
        </Dialog>
      )}
    </>
  );
}
