export { importWorkflows } from './operations/import-workflows.ts';
export type { ImportedWorkflow, ImportReport } from './views.ts';
