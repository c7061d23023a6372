import { type ReactNode, useState } from 'react';
import { useCanWrite } from '../../api/queries.ts';
import { isUnconfirmed, unansweredTry, useAction } from '../../api/use-action.ts';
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

/**
 * A button that opens a confirmation dialog, and sends a POST once the user confirms. The dialog keeps the action that
 * it was opened with, so that a live update cannot turn it into another one under the user's hand.
 */
export function ActionButton<Result>(props: Props<Result>): ReactNode {
  const [opened, setOpened] = useState<Props<Result> | null>(null);
  const action = useAction<Result>((opened ?? props).url, (result) => {
    setOpened(null);
    props.onDone?.(result);
  });
  if (!useCanWrite()) return null;
  const open = (): void => {
    if (!isUnconfirmed(action.error)) action.reset();
    setOpened(props);
  };
  return (
    <>
      <button type="button" className={props.variant === 'primary' ? 'button primary' : 'button'} onClick={open}>
        {props.icon && <Icon name={props.icon} />}
        {props.label}
      </button>
      {opened && (
        <Dialog
          title={opened.question}
          submitLabel={opened.label}
          isDangerous={opened.variant === 'danger'}
          action={action.isIdle ? { isPending: false, error: unansweredTry(opened.url) } : action}
          onSubmit={(form) => action.mutate(opened.bodyOf?.(form) ?? {})}
          onClose={() => setOpened(null)}
        >
          {opened.children}
        </Dialog>
      )}
    </>
  );
}
