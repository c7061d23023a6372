import { type ReactNode, useEffect, useRef } from 'react';
import { useParams } from '../../lib/use-params.ts';
import { Icon } from '../icon.tsx';

/** A search field bound to the query parameter `q`. Typing a slash elsewhere on the page focuses it. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const { get, set } = useParams();
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const jump = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof Element && event.target.closest('input, textarea, dialog');
      if (event.key !== '/' || isTyping || event.metaKey || event.ctrlKey) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', jump);
    return () => removeEventListener('keydown', jump);
  }, []);
  return (
    <label className="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={get('q')}
        onChange={({ target }) => set({ q: target.value })}
      />
      <kbd>/</kbd>
    </label>
  );
}
