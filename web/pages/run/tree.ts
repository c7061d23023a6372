import type { DefinitionView, OutlineStep, StepView } from '../../api/types.ts';

/** A line of the outline: a visit, one round of a loop, or a step that has not been reached. */
export interface Branch {
  path: string;
  label: string;
  kind: StepView['kind'] | 'loop' | 'round';
  status: string;
  step?: StepView;
  children: Branch[];
}

/** The statuses that a reader came to see, most telling first. */
export const NOTABLE = ['running', 'waiting', 'interrupted', 'failed', 'cancelled', 'stopped'];

export function treeOf(steps: StepView[], definition: DefinitionView | undefined): Branch[] {
  const top: Branch[] = [];
  const branches = new Map<string, Branch>();
  const add = (branch: Branch, parent: Branch | undefined): Branch => {
    (parent?.children ?? top).push(branch);
    branches.set(branch.path, branch);
    return branch;
  };
  const parentAt = (path: string, item: string | null): Branch | undefined => {
    const [, loop = '', index] = /^(.*)\[(\d+)\]$/.exec(path) ?? [];
    const group = branches.get(loop);
    if (!group || branches.has(path)) return branches.get(path);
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

/** Each goes after the last visit to the step that is written before it. */
function addUnreached(branches: Branch[], written: OutlineStep[], prefix: string): void {
  let place = 0;
  for (const { id, kind, loop, steps } of written) {
    const last = branches.findLastIndex(({ step }) => step?.id === id);
    const visit = branches[last];
    if (!visit) {
      const unreached = { path: prefix + id, label: id, status: 'pending', children: [] };
      branches.splice(place++, 0, { ...unreached, kind: loop ? 'loop' : kind });
      continue;
    }
    place = Math.max(place, last + 1);
    for (const scope of loop ? visit.children : [visit])
      if (NOTABLE.includes(scope.status)) addUnreached(scope.children, steps, `${scope.path}/`);
  }
}

/** How the step behind a visit is written. */
export function writtenAs({ path }: StepView, { steps, finally: last }: DefinitionView): OutlineStep | undefined {
  const all = (list: OutlineStep[]): OutlineStep[] => list.flatMap((step) => [step, ...all(step.steps)]);
  const address = path.replace(/#\d+(\[\d+\])?/g, '');
  return all([...steps, ...last]).find((step) => step.address === address);
}

/** The step to show if the address names none: the one at work or at fault, or else the last that did something. */
export function focusOf(steps: StepView[], runStatus: string): StepView | undefined {
  const leaves = steps.filter(({ kind }) => kind !== 'group');
  const notable =
    runStatus === 'succeeded' ? [] : NOTABLE.map((each) => leaves.findLast(({ status }) => status === each));
  return notable.find(Boolean) ?? leaves.findLast(({ attempts }) => attempts > 0) ?? steps.at(-1);
}
