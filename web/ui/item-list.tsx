import type { ReactNode } from 'react';
import type { List } from '../api/queries.ts';
import { Empty } from './empty.tsx';
import type { IconName } from './icon.tsx';
import { Loaded } from './loaded.tsx';
import { More } from './more.tsx';

interface Props<T> {
  list: List<T>;
  icon: IconName;
  /** What to say if it is empty. */
  none: string;
  children(item: T): ReactNode;
}

export function ItemList<T>({ list, icon, none, children }: Props<T>): ReactNode {
  return (
    <>
      <Loaded query={list}>
        {(items) => (items.length > 0 ? <ul>{items.map(children)}</ul> : <Empty icon={icon} title={none} />)}
      </Loaded>
      <More onClick={list.more} />
    </>
  );
}
