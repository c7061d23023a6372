import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';

const RUN_ID = /(?<![\w/-])(r-[\da-z]{12})(?![\w/-])/;

/** Shows a message, with each run id in it as a link. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return reveal(text)
    .split(RUN_ID)
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <Link key={index} href={links.run(part)} className="underlined">
          {part}
        </Link>
      ),
    );
}
