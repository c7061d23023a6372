export { schedules } from './operations/list-schedules.ts';
export { setPaused } from './operations/pause.ts';
export type { ScheduleDetail, SlotView } from './views.ts';
