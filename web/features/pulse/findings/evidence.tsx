import type { ReactNode } from 'react';
import { reveal, shortPath } from '../../../lib/core.ts';
import { links } from '../../../lib/links.ts';
import { Item } from '../../../ui/lists/item.tsx';
import { ItemCard } from '../../../ui/lists/item-card.tsx';
import { RunName } from '../../../ui/text/run-link.tsx';
import type { FindingView } from '../types.ts';

export function Evidence({ citations }: { citations: FindingView['evidence'] }): ReactNode {
  return (
    <ItemCard title="Evidence">
      {citations.map(({ run, path, file, text }, index) =>
        run ? (
          <Item
            key={index}
            href={links.run(run, { step: path, file: file?.replace(/^out\//, '') })}
            icon="file"
            tone="quiet"
            title={text}
            details={[<RunName key="run" id={run} />, path && shortPath(path), file]}
          />
        ) : (
          <li key={index} className="padded row pre-wrap">
            {reveal(text)}
          </li>
        ),
      )}
    </ItemCard>
  );
}
