import type { ReactNode } from 'react';
import { Capped } from './capped.tsx';
import { Card } from './card.tsx';

/** The first few of some items, or nothing if there are none. */
export function ItemCard({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <Card title={title} count={children.length}>
      <Capped items={children} step={5}>
        {(shown) => <ul>{shown}</ul>}
      </Capped>
    </Card>
  );
}
