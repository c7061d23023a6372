export { importCrontab } from './crontab/import-crontab.ts';
export { readCrontab } from './crontab/read-crontab.ts';
export type { CrontabReport, ImportedJob } from './crontab/views.ts';
export { importWorkflows } from './workflow-server/import-workflows.ts';
export type { ImportedWorkflow, ImportReport } from './workflow-server/views.ts';
