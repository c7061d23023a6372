import { alternate, CLI, node, project, ratio } from './support.mjs';

/** A one-step run from a cold start, against Node starting and doing nothing. */
export default function startUp() {
  const root = project({
    'countersign.yaml': 'sandbox: off',
    'workflows/one/workflow.yaml': { steps: [{ run: 'true' }] },
  });
  const [bare, ours] = alternate([() => node(['-e', '0']), () => node([CLI, 'run', 'one'], root)], 21);
  return [ratio('A one-step run against node -e 0', ours, bare, 3.4)];
}
