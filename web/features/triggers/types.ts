export type { ScheduleDetail } from '../../../src/features/triggers/operations/schedules.ts';
