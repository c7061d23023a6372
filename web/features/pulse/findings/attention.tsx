import { useEffect } from 'react';
import type { List } from '../../../api/queries.ts';
import { useList } from '../../../api/queries.ts';
import type { AttentionList } from '../../slots.ts';
import type { FindingView } from '../types.ts';
import { FindingItem } from './finding-item.tsx';
import { needsPerson } from './needs-person.ts';

export function useUrgentCount(): number | undefined {
  return useOpenFindings().data?.filter(needsPerson).length;
}

export function useUrgentFindings(): AttentionList {
  const { data, error } = useOpenFindings();
  return {
    title: 'High findings',
    noun: 'high finding',
    items: data?.filter(needsPerson).map((finding) => <FindingItem key={finding.id} finding={finding} isBrief />),
    isLoading: !data && !error,
    error,
  };
}

/** The server lists the high findings first, so pages are fetched until a low one appears. */
function useOpenFindings(): List<FindingView> {
  const list = useList<FindingView>('/api/findings?limit=100', ({ finding }) => finding !== null);
  useEffect(() => {
    if (list.data?.at(-1)?.severity === 'high' && !list.error) list.loadMore?.();
  });
  return list;
}
