import type { Json } from './json/json.ts';

export type LogLevel = 'info' | 'warn' | 'error';

/** The log of a long-running process. `event` is a stable name for programs, and `message` is for people. */
export type Log = (level: LogLevel, event: string, message: string, fields?: Record<string, Json | undefined>) => void;
