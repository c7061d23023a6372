import { alternate, CLI, node, project, ratio, runOf, scaled, trueSteps } from './support.mjs';

const TESTS = scaled(50);

/** Tests of ten stand-in steps, each with its own text, against ten cold starts of a one-step run. */
export default function tests() {
  const workflow = trueSteps(10);
  const files = Array.from({ length: TESTS }, (_, index) => [
    `workflows/main/tests/${index}.yaml`,
    {
      steps: Object.fromEntries(workflow.steps.map(({ id }) => [id, { text: `${id} in test ${index}` }])),
      expect: { checks: [`steps.s9.text == 's9 in test ${index}'`] },
    },
  ]);
  const root = project({ 'workflows/main/workflow.yaml': workflow, ...Object.fromEntries(files) });
  const [ours, cold] = alternate([() => node([CLI, 'test'], root), runOf(trueSteps(1), { sandbox: 'off' })], 7);
  return [ratio(`${TESTS} tests of ten stand-in steps against a cold start`, ours, cold, 10)];
}
