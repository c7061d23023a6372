/** What runs are for. A feature adds the purpose of its own side runs here, with `declare module`. */
export interface Purposes {
  workflow: true;
}

export type PurposeName = keyof Purposes;

/** The purpose of an ordinary run, which executes the workflow's own steps. */
export const ORDINARY_RUN = 'workflow' satisfies PurposeName;

/**
 * Whether a run is a side run: one in which a feature runs its own steps about a workflow. Only that feature may resume
 * it.
 */
export function isSideRun({ purpose }: { purpose: PurposeName }): boolean {
  return purpose !== ORDINARY_RUN;
}

/** Whether a run's steps were written by the workflow's author, and not by a feature or an agent. */
export function runsOwnSteps(run: { purpose: PurposeName; ownSteps?: true | undefined }): boolean {
  return run.ownSteps ?? !isSideRun(run);
}
