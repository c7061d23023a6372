import type { ReactNode } from 'react';
import type { List } from '../../api/queries.ts';
import { ShowMoreButton } from '../controls/show-more-button.tsx';
import { Empty } from '../feedback/empty.tsx';
import { Loaded } from '../feedback/loaded.tsx';
import type { IconName } from '../icon.tsx';

interface Props<T> {
  list: List<T>;
  icon: IconName;
  /** The message for an empty list. */
  emptyText: string;
  children(item: T): ReactNode;
}

export function ItemList<T>({ list, icon, emptyText, children }: Props<T>): ReactNode {
  return (
    <>
      <Loaded query={list}>
        {(items) => (items.length > 0 ? <ul>{items.map(children)}</ul> : <Empty icon={icon} title={emptyText} />)}
      </Loaded>
      <ShowMoreButton onClick={list.loadMore} />
    </>
  );
}
