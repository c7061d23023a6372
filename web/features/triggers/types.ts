export type { ScheduleDetail } from '../../../src/features/triggers/index.ts';
