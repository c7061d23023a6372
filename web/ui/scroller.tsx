import type { ComponentProps, ReactNode } from 'react';

/** A box that may scroll, which the keyboard must therefore be able to reach. */
export function Scroller({ className = '', ...rest }: ComponentProps<'div'>): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari does not focus a scrolling box by itself.
  return <div className={`scroller ${className}`} tabIndex={0} {...rest} />;
}
