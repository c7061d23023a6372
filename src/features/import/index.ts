export { importWorkflows } from './workflow-server/import-workflows.ts';
export type { ImportedWorkflow, ImportReport } from './workflow-server/views.ts';
