/** What runs are for. A feature adds the purpose of its own side runs here, with `declare module`. */
export interface Purposes {
  workflow: true;
}

export type PurposeName = keyof Purposes;

/** The purpose of an ordinary run, which takes the workflow's own steps. */
export const ORDINARY_RUN = 'workflow' satisfies PurposeName;

/** Whether a feature runs these steps about a workflow. Only that feature may carry such a run on. */
export function isSideRun({ purpose }: { purpose: PurposeName }): boolean {
  return purpose !== ORDINARY_RUN;
}
