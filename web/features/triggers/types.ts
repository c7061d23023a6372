export type { EventDetail, EventView, ScheduleDetail } from '../../../src/features/triggers/index.ts';
