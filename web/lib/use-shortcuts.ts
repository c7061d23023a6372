import { useEffect } from 'react';

/** Binds single keys while a component is on the page. They do nothing while someone types, or holds a key down. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  useEffect(() => {
    const act = (event: KeyboardEvent): void => {
      const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
      const isTyping =
        target instanceof Element &&
        target.closest('input:not([type=radio], [type=checkbox]), textarea, select, dialog');
      const action = actions[key];
      if (!action || isTyping || repeat || ctrlKey || metaKey || altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', act);
    return () => removeEventListener('keydown', act);
  });
}
