import type { ReactNode } from 'react';
import { Card } from '../layout/card.tsx';
import { Paged } from './paged.tsx';

/** A card that shows five items at a time. It renders nothing if there are no items. */
export function ItemCard({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode[];
}): ReactNode {
  if (children.length === 0) return null;
  return (
    <Card title={title} count={children.length} aside={aside}>
      <Paged items={children} pageSize={5}>
        {(shown) => <ul>{shown}</ul>}
      </Paged>
    </Card>
  );
}
