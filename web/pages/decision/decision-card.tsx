import type { ReactNode } from 'react';
import type { DecisionView } from '../../api/types.ts';
import { ItemCard } from '../../ui/lists/item-card.tsx';
import { DecisionItem } from './decision-item.tsx';

export function DecisionCard({
  title,
  aside,
  decisions,
}: {
  title: string;
  aside?: ReactNode;
  decisions: DecisionView[];
}): ReactNode {
  return (
    <ItemCard title={title} aside={aside}>
      {decisions.map((decision) => (
        <DecisionItem key={decision.id} decision={decision} />
      ))}
    </ItemCard>
  );
}
