import { suggest } from '../../text/words.ts';
import type { Complaint, Place } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { contains, groupsAround, jumpTarget } from '../navigate.ts';
import type { Step } from '../workflow.ts';

/** A `goto` lands in its own list or an enclosing one, and stays inside its parallel branch or independent item. */
export function* jumpRules({ workflow }: Compiled): Generator<Complaint> {
  for (const step of workflow.all.values()) {
    for (const { id, at } of jumpsOf(step)) {
      const target = jumpTarget(step.list, id);
      const groups = [...groupsAround(step)];
      if (!target) {
        const reachable = [step, ...groups].flatMap(({ list }) => [...list.byId.keys()]);
        const problem = `No step in this list or an enclosing one has the id "${id}".`;
        yield { at, rule: 'unknown-step', problem, fix: suggest(id, reachable) };
        continue;
      }
      const parallel = groups.find((group) => group.parallel !== undefined || group.independent);
      if (parallel && (!contains(parallel, target) || (!parallel.loop && target.list === parallel.body))) {
        yield {
          at,
          rule: 'goto-leaves-parallel',
          problem: `A goto cannot leave its ${parallel.independent ? 'item of the independent loop' : 'branch of the parallel group'} "${parallel.id}".`,
          fix: 'Jump after the group has ended, on a condition that reads its steps.',
        };
      }
    }
  }
}

export function jumpsOf(step: Step): { id: string; at: Place }[] {
  switch (step.kind) {
    case 'goto':
      return [{ id: step.target, at: [...step.at, 'goto'] }];
    case 'checkpoint':
      return step.options.flatMap(({ effect }, index) =>
        typeof effect === 'string' ? [] : [{ id: effect.goto, at: [...step.at, 'options', index, 'then', 'goto'] }],
      );
    case 'checkout':
    case 'run':
    case 'agent':
    case 'group':
    case 'workflow':
    case 'set':
    case 'wait':
    case 'stop':
      return [];
  }
}
