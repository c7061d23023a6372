import { type ComponentType, type Context, createContext, type ReactNode, useContext } from 'react';
import { Link } from 'wouter';
import { path } from '../../api/client.ts';
import { useNamed } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { RunLink, RunName } from './run-link.tsx';

const ID = /(?<![\w/-])([a-z]-[\da-z]{12})(?![\w/-])/;

/** The link that stands for an id, by the id's first letter. */
export type IdLinks = Record<string, ComponentType<{ id: string }>>;

export const FeatureIdLinks: Context<IdLinks> = createContext<IdLinks>({});

/** Shows a message, with a named link in place of each id that has a page. Other text is left as it is. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return replaceIds(text, { r: RunLink, d: DecisionLink, ...useContext(FeatureIdLinks) });
}

/** Shows a message inside a link, where there can be no other link, with a name in place of each run's id. */
export function NamedText({ text }: { text: string }): ReactNode {
  return replaceIds(text, { r: RunName });
}

function replaceIds(text: string, idLinks: IdLinks): ReactNode {
  return reveal(text)
    .split(ID)
    .map((part, index) => {
      const IdLink = index % 2 === 1 && idLinks[part.charAt(0)];
      return IdLink ? <IdLink key={index} id={part} /> : part;
    });
}

function DecisionLink({ id }: { id: string }): ReactNode {
  const decision = useNamed<DecisionView>(path`/api/decisions/${id}`);
  if (!decision) return id;
  return (
    <Link href={links.decision(id)} className="underlined" title={id}>
      the question about {decision.workflow}
    </Link>
  );
}
