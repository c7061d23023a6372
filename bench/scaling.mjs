import { alternate, CLI, node, project, ratio, scaled } from './support.mjs';

const count = (length) => Array.from({ length }, (_, index) => index);
const add = { set: { n: 'vars.n + 1' } };

const SHAPES = {
  steps: (size) => ({ vars: { n: 0 }, steps: count(size).map(() => add) }),
  'loop items': (size) => ({ vars: { n: 0 }, steps: [{ for_each: count(size * 3), steps: [add] }] }),
};

/** Ten times the work should take about ten times as long. `set` steps show the engine's own cost alone. */
export default function scaling() {
  return Object.entries(SHAPES).map(([name, shape]) => {
    const root = project({
      'workflows/small/workflow.yaml': shape(scaled(1000)),
      'workflows/large/workflow.yaml': shape(scaled(10_000)),
    });
    const [small, large] = alternate(
      ['small', 'large'].map((workflow) => () => node([CLI, 'run', workflow], root)),
      3,
    );
    return ratio(`Ten times the ${name}`, large, small, 11);
  });
}
