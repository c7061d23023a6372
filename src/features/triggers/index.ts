export { setPaused } from './operations/pause.ts';
export { type ScheduleDetail, type SlotView, schedules } from './operations/schedules.ts';
