import type { RunState } from '../../../core/next/state.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';
import type { Unreached } from '../views.ts';

/** The steps that tests have started and the options that they have chosen, in any workflow. */
export class Coverage {
  readonly #reached = new Set<string>();

  add({ workflow, visits, decisions }: RunState): void {
    for (const { step, status } of visits.values())
      if (status !== 'skipped') this.#reached.add(`${workflow.name} ${step.address}`);
    for (const { kind, address, answer } of decisions.values())
      if (kind === 'checkpoint' && answer) this.#reached.add(`${workflow.name} ${address}: ${answer.option}`);
  }

  unreachedIn({ name, all }: Workflow): Unreached {
    const isMissed = (what: string): boolean => !this.#reached.has(`${name} ${what}`);
    const options = [...all.values()].flatMap((step) =>
      step.kind === 'checkpoint' ? step.options.map(({ id }) => `${step.address}: ${id}`) : [],
    );
    return { workflow: name, steps: [...all.keys()].filter(isMissed), options: options.filter(isMissed) };
  }
}
