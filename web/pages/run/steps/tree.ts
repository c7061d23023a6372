import type { DefinitionView, OutlineStep, StepView } from '../../../api/types.ts';
import { addressOf } from '../../../lib/core.ts';

/** A line of the outline: a visit, one round of a loop, or a step that has not been reached. */
export interface TreeNode {
  path: string;
  label: string;
  kind: StepView['kind'] | 'loop' | 'round';
  status: string;
  step?: StepView;
  children: TreeNode[];
}

/** The statuses that the outline always shows, most important first. */
export const NOTABLE = ['running', 'waiting', 'interrupted', 'failed', 'cancelled', 'stopped'];

export function treeOf(steps: StepView[], definition: DefinitionView | undefined): TreeNode[] {
  const top: TreeNode[] = [];
  const nodes = new Map<string, TreeNode>();
  const add = (node: TreeNode, parent: TreeNode | undefined): TreeNode => {
    (parent?.children ?? top).push(node);
    nodes.set(node.path, node);
    return node;
  };
  const parentAt = (path: string, item: string | null): TreeNode | undefined => {
    const [, loop = '', index] = /^(.*)\[(\d+)\]$/.exec(path) ?? [];
    const group = nodes.get(loop);
    if (!group || nodes.has(path)) return nodes.get(path);
    group.kind = 'loop';
    const label = `[${index}] ${item ?? ''}`.trim();
    return add({ path, label, kind: 'round', status: 'succeeded', children: [] }, group);
  };
  for (const step of steps) {
    const { path, kind, status } = step;
    const cut = path.lastIndexOf('/');
    const parent = parentAt(path.slice(0, Math.max(cut, 0)), step.item);
    add({ path, label: path.slice(cut + 1).replace(/#1$/, ''), kind, status, step, children: [] }, parent);
    if (parent?.kind === 'round')
      parent.status = NOTABLE.find((each) => each === status || each === parent.status) ?? parent.status;
  }
  if (definition) addUnreached(top, [...definition.steps, ...definition.finally], '');
  return top;
}

/** Inserts the steps that have not been reached, each after the last visit to the step before it in the YAML. */
function addUnreached(nodes: TreeNode[], definitions: OutlineStep[], prefix: string): void {
  let place = 0;
  for (const { id, kind, loop, steps } of definitions) {
    const last = nodes.findLastIndex(({ step }) => step?.id === id);
    const visit = nodes[last];
    if (!visit) {
      const unreached = { path: prefix + id, label: id, status: 'pending', children: [] };
      nodes.splice(place++, 0, { ...unreached, kind: loop ? 'loop' : kind });
      continue;
    }
    place = Math.max(place, last + 1);
    for (const scope of loop ? visit.children : [visit])
      if (NOTABLE.includes(scope.status)) addUnreached(scope.children, steps, `${scope.path}/`);
  }
}

/** Finds the definition of the step that a visit ran. */
export function definitionOf({ path }: StepView, { steps, finally: last }: DefinitionView): OutlineStep | undefined {
  const all = (list: OutlineStep[]): OutlineStep[] => list.flatMap((step) => [step, ...all(step.steps)]);
  const address = addressOf(path);
  return all([...steps, ...last]).find((step) => step.address === address);
}
