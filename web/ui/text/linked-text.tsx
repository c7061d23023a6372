import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { RunLink } from './run-link.tsx';

const ID = /(?<![\w/-])([rd]-[\da-z]{12})(?![\w/-])/;

/** Shows a message, with a link in place of each id of a run or a decision. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return reveal(text)
    .split(ID)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      if (part.startsWith('r-')) return <RunLink key={index} id={part} />;
      return (
        <Link key={index} href={links.decision(part)} className="underlined" title={part}>
          {text.trimStart().startsWith(part) ? 'This' : 'this'} question
        </Link>
      );
    });
}
