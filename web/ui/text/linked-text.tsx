import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOpenDecisions } from '../../api/queries.ts';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { RunLink } from './run-link.tsx';

const ID = /(?<![\w/-])([rd]-[\da-z]{12})(?![\w/-])/;

/** Shows a message, with a named link in place of each id of a run or an open decision. Other text is left as it is. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return reveal(text)
    .split(ID)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      return part.startsWith('r-') ? <RunLink key={index} id={part} /> : <DecisionLink key={index} id={part} />;
    });
}

function DecisionLink({ id }: { id: string }): ReactNode {
  const decision = useOpenDecisions().data?.find((open) => open.id === id);
  if (!decision) return id;
  return (
    <Link href={links.decision(id)} className="underlined" title={id}>
      the question about {decision.workflow}
    </Link>
  );
}
