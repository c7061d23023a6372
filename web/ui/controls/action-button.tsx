import { type ReactNode, useState } from 'react';
import { useCanWrite } from '../../api/queries.ts';
import { useAction } from '../../api/use-action.ts';
import { Icon, type IconName } from '../icon.tsx';
import { Dialog } from './dialog.tsx';

interface Props<Result> {
  label: string;
  icon?: IconName;
  url: string;
  /** The dialog's title. */
  question: string;
  variant?: 'primary' | 'danger';
  /** The request's body, from the dialog's fields. */
  bodyOf?(form: FormData): object;
  onDone?(result: Result): void;
  /** The dialog's content: what the action will do, and any fields. */
  children: ReactNode;
}

/** A button that opens a confirmation dialog, and sends a POST once the user confirms. */
export function ActionButton<Result>(props: Props<Result>): ReactNode {
  const { label, icon, url, question, variant, bodyOf, onDone, children } = props;
  const [isOpen, setOpen] = useState(false);
  const action = useAction<Result>(url, (result) => {
    setOpen(false);
    onDone?.(result);
  });
  if (!useCanWrite()) return null;
  const open = (): void => {
    action.reset();
    setOpen(true);
  };
  return (
    <>
      <button type="button" className={variant === 'primary' ? 'button primary' : 'button'} onClick={open}>
        {icon && <Icon name={icon} />}
        {label}
      </button>
      {isOpen && (
        <Dialog
          title={question}
          submitLabel={label}
          isDangerous={variant === 'danger'}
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
