import type { DecisionView } from '../../api/types.ts';
import type { DecisionKind, DecisionKinds } from '../../features/slots.ts';
import { FEATURES } from '../../features.ts';
import { humanise } from '../../lib/format.ts';

const KINDS: DecisionKinds = {
  checkpoint: { label: 'Checkpoint' },
  yield: { label: 'An agent waits' },
  request: { label: 'An agent asks' },
  once: { label: 'Second start' },
  code: { label: 'Changed code' },
  drift: { label: 'Drift' },
  failure: { label: 'Failed request' },
};
for (const { decisionKinds } of FEATURES) Object.assign(KINDS, decisionKinds);

export function kindOf({ kind }: DecisionView): DecisionKind {
  return KINDS[kind] ?? { label: humanise(kind) };
}
