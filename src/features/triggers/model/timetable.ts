import { Cron, CronPattern } from 'croner';
import { messageOf } from '../../../core/errors.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/**
 * The zones that may be written with no region. Intl accepts more, but reads BST as Bangladesh and IST as India, which
 * is often not what was meant.
 */
const ZONES_WITHOUT_A_REGION = /^(UTC|GMT|UCT|[CEMW]ET|[EHM]ST|[a-z]{4}[a-z\d]*|EST5EDT|CST6CDT|MST7MDT|PST8PDT)$/i;

/** Consecutive slots, from the first to the last. */
export interface Span {
  first: number;
  last: number;
  count: number;
}

/**
 * The times at which a cron line fires in a zone, which are called its slots. When daylight saving moves the clocks, a
 * line with fixed times of day still fires once for each, and a line with a wildcard or a step in its time follows
 * elapsed time.
 */
export class Timetable {
  readonly #line: string;
  readonly #zone: string;
  readonly #cron: Cron;
  /** The line on a clock that never changes. It is set only if the line has a fixed time in the last hour of the day. */
  readonly #lateLine: Cron | undefined;

  constructor(line: string, zone: string) {
    this.#line = line;
    this.#zone = zone;
    const where = zone === 'UTC' ? { utcOffset: 0 } : { timezone: zone };
    this.#cron = new Cron(line, { ...where, domAndDow: needsBothDays(line), fixedTimeRule: 'no-wildcard' });
    const isFixed = !/[*/@]/.test(timeFields(line).join());
    if (zone !== 'UTC' && isFixed && new CronPattern(line).hour[23])
      this.#lateLine = new Cron(line, { utcOffset: 0, domAndDow: needsBothDays(line) });
  }

  /** The first slot later than a time. Null if none will come. */
  after(time: number): number | null {
    const next = this.#cron.nextRun(new Date(time))?.getTime() ?? null;
    const skipped = this.#skippedBeforeMidnight(time);
    return skipped === undefined ? next : Math.min(skipped, next ?? skipped);
  }

  /**
   * If the line's next time is in a gap that ends at midnight, as in Greenland in spring, this is the end of that gap.
   * Croner moves a skipped time to the end of its gap only within the same day.
   */
  #skippedBeforeMidnight(time: number): number | undefined {
    const local = this.#lateLine?.nextRun(new Date(time + offsetAt(this.#zone, time)))?.getTime();
    if (local === undefined) return undefined;
    const midnight = (Math.floor(local / DAY_MS) + 1) * DAY_MS;
    const end = midnight - offsetAt(this.#zone, midnight + DAY_MS);
    const gap = offsetAt(this.#zone, end) - offsetAt(this.#zone, end - 1);
    return local >= midnight - gap && end > time ? end : undefined;
  }

  /** The latest slots from the slot `first` up to the time `until`: at most `limit` of them, oldest first. */
  latest(first: number, until: number, limit: number): number[] {
    const second = this.after(first);
    if (second === null || second > until) return [first];
    const earlier = this.#cron.previousRuns(limit, new Date(Math.floor(until / 1000) * 1000 + 1000));
    const slots = earlier
      .map((date) => date.getTime())
      .filter((slot) => slot >= first)
      .reverse();
    if (!this.#lateLine) return slots;
    // Croner's list may lack a slot at the end of a gap, so the same stretch of time is stepped through.
    const all: number[] = [];
    let slot: number | null = slots.at(-limit) ?? first;
    for (; slot !== null && slot <= until; slot = this.after(slot)) all.push(slot);
    return all.slice(-limit);
  }

  /**
   * Counts the slots from the slot `first` up to the time `until`. Unless the zone's offset is about to change, it
   * counts a whole hour at once, so that a year of slots a second apart is quick.
   */
  span(first: number, until: number): Span {
    const { minute, second } = new CronPattern(this.#line);
    const offsetsInHour = minute.flatMap((on, m) =>
      on ? second.flatMap((is, s) => (is ? (m * 60 + s) * 1000 : [])) : [],
    );
    const span = { first, last: first, count: 0 };
    for (let slot: number | null = first; slot !== null && slot <= until; slot = this.after(span.last)) {
      const offset = offsetAt(this.#zone, slot - 3 * HOUR_MS);
      const isOffsetSteady = offset === offsetAt(this.#zone, slot + 3 * HOUR_MS);
      const [from, hour]: [number, number] = [slot, slot - ((slot + offset) % HOUR_MS)];
      const slots = isOffsetSteady
        ? offsetsInHour.filter((offsetInHour) => hour + offsetInHour >= from && hour + offsetInHour <= until)
        : [slot - hour];
      span.count += slots.length;
      span.last = hour + (slots.at(-1) as number);
    }
    return span;
  }

  /** The line in words, such as `At 07:00.` */
  describe(): string {
    return this.#cron.describe() ?? this.#line;
  }
}

function timeFields(line: string): string[] {
  const fields = line.trim().split(/\s+/);
  return fields.slice(0, fields.length === 5 ? 2 : 3);
}

/** As in cron, a day matches by either of the two day fields, unless one of them starts with `*`, even as a step. */
function needsBothDays(line: string): boolean {
  const fields = line.trim().split(/\s+/);
  const [day = '', , weekday = ''] = fields.slice(fields.length === 5 ? 2 : 3);
  return day.startsWith('*') || weekday.startsWith('*');
}

/** Why a cron line is invalid, or undefined if it is valid. */
export function cronError(line: string): string | undefined {
  // Croner would read a line with a colon as a date, and fire once.
  if (line.includes(':')) return 'it holds a ":"';
  try {
    return new Timetable(line, 'UTC').after(0) === null ? 'no such day ever comes' : undefined;
  } catch (error) {
    const fields = line.trim().split(/\s+/).length;
    if (!line.startsWith('@') && (fields < 5 || fields > 7)) return `it has ${fields} of the five fields`;
    return messageOf(error)
      .replace(/^CronPattern: |\.$/g, '')
      .replace(/^[A-Z]/, (letter) => letter.toLowerCase());
  }
}

export function isZone(zone: string): boolean {
  if (zone === 'UTC') return true;
  if (!zone.includes('/') && !ZONES_WITHOUT_A_REGION.test(zone)) return false;
  try {
    offsetAt(zone, 0);
    return true;
  } catch {
    return false;
  }
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** How far a zone's clocks are ahead of UTC. */
export function offsetAt(timeZone: string, time: number): number {
  if (timeZone === 'UTC') return 0;
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
