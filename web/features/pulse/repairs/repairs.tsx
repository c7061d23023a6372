import type { ReactNode } from 'react';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import type { RepairView } from '../types.ts';
import { Repair } from './repair.tsx';

export function Repairs({ finding }: { finding: string }): ReactNode {
  const query = useGet<RepairView[]>(path`/api/findings/${finding}/repairs`, ({ type }) =>
    /^(repair|decision)\./.test(type),
  );
  return (
    <Loaded query={query}>
      {(repairs) => {
        const live = repairs.find(({ status }) => status === 'applied');
        return repairs.map((repair) => <Repair key={repair.id} repair={repair} isLive={repair === live} />);
      }}
    </Loaded>
  );
}
