import type { Json } from './json/json.ts';

export type LogLevel = 'info' | 'warn' | 'error';

/** What a long-lived process says of its work. `event` is a stable name for programs, and `message` is for people. */
export type Log = (level: LogLevel, event: string, message: string, fields?: Record<string, Json | undefined>) => void;
