import { alternate, CLI, node, project, ratio } from './support.mjs';

const STEPS = 200;

const BARE_LOOP = `
const { spawn } = require('node:child_process');
(async () => {
  for (let i = 0; i < ${STEPS}; i++) await new Promise((done) => spawn('sh', ['-c', 'true']).on('close', done));
})();`;

/** 200 `true` steps against a bare loop that spawns `sh -c true` as often, whole process against whole process. */
export default function steps() {
  const workflow = { steps: Array.from({ length: STEPS }, (_, index) => ({ id: `s${index}`, run: 'true' })) };
  const plain = project({ 'countersign.yaml': 'sandbox: off', 'workflows/steps/workflow.yaml': workflow });
  const boxed = project({ 'countersign.yaml': 'sandbox: required', 'workflows/steps/workflow.yaml': workflow });
  const [bare, ours, sandboxed] = alternate([
    () => node(['-e', BARE_LOOP]),
    ...[plain, boxed].map((root) => () => node([CLI, 'run', 'steps'], root)),
  ]);
  return [
    ratio(`${STEPS} script steps, no sandbox`, ours, bare, 2),
    ratio(`${STEPS} script steps, sandboxed`, sandboxed, bare, 4),
  ];
}
