import type { ComponentProps, ReactNode } from 'react';

/** A scrollable box. It can take the focus, so that it can be scrolled with the keyboard. */
export function Scroller({ className = '', ...rest }: ComponentProps<'div'>): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari does not focus a scrolling box by itself.
  return <div className={`scroller ${className}`} tabIndex={0} {...rest} />;
}
