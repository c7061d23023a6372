import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { reveal } from '../lib/core.ts';
import { to } from '../lib/links.ts';

const RUN_ID = /(?<![\w/-])(r-[\da-z]{12})(?![\w/-])/;

/** A message in which each run that it names can be opened. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return reveal(text)
    .split(RUN_ID)
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <Link key={index} href={to.run(part)} className="underlined">
          {part}
        </Link>
      ),
    );
}
