export type { ScheduleDetail } from '../../../src/features/triggers/views.ts';
