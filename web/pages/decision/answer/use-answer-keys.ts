import { type KeyboardEvent, type RefObject, useRef } from 'react';
import { useShortcuts } from '../../../lib/use-shortcuts.ts';

interface FormProps {
  ref: RefObject<HTMLFormElement | null>;
  onKeyDown(event: KeyboardEvent<HTMLFormElement>): void;
}

/**
 * The keys of an answer's form. A digit only chooses an option, and Enter then sends it. The form exists only once its
 * decision has been presented, so keys that are pressed ahead of the page do nothing.
 */
export function useAnswerKeys(): FormProps {
  const ref = useRef<HTMLFormElement>(null);
  const choose = (index: number): void => {
    const radio = ref.current?.querySelectorAll<HTMLInputElement>('[name=option]')[index];
    radio?.focus();
    radio?.click();
  };
  useShortcuts({
    ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, () => choose(index)])),
    n: () => ref.current?.querySelector<HTMLElement>('[name=note]')?.focus(),
  });
  const onKeyDown: FormProps['onKeyDown'] = (event) => {
    const { key, repeat, ctrlKey, metaKey, currentTarget, target } = event;
    if (key === 'Escape' && target instanceof HTMLElement) target.blur();
    if (key !== 'Enter' || !(ctrlKey || metaKey)) return;
    event.preventDefault();
    if (!repeat) currentTarget.requestSubmit();
  };
  return { ref, onKeyDown };
}
