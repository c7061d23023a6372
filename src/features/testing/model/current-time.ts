import { UNIT_MS } from '../../../core/time/duration.ts';

const MONTH = '(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*';
/** A day beside the name of its month, as `date`, HTTP and people write it. */
const NAMED_DATE = new RegExp(`\\b(\\d{1,2} +${MONTH}|${MONTH} +\\d{1,2})\\b`);
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const DATE_PART =
  /^(\d{1,2}|\d{4}|(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*)$/;

/**
 * Returns a test of whether a token gives the date or the time of a run. Such a token is the same in a replay that is
 * made at once, and would fail the test tomorrow.
 */
export function currentTimeMatcher(now: number): (token: string, line: string) => boolean {
  const days = [-1, 0, 1].map((offset) => new Date(now + offset * UNIT_MS.d).toISOString().slice(0, 10));
  const spellings = days.flatMap((day) => {
    const [year, month, date] = day.split('-');
    const byYear = ['-', '/', ''].map((mark) => [year, month, date].join(mark));
    return [...byYear, `${date}/${month}/${year}`, `${month}/${date}/${year}`, `${date}.${month}.${year}`];
  });
  const minutes = [-1, 0].map((offset) => new Date(now + offset * 60_000).toISOString().slice(14, 16));
  const weekday = WEEKDAYS[new Date(now).getDay()];
  return (token, line) => {
    if (token.replace(/[.:]$/, '') === weekday) return true;
    if (spellings.some((spelling) => token.includes(spelling))) return true;
    if (/^\d{10}(\d{3}|\.\d+)?$/.test(token)) return Math.abs(Number(token.slice(0, 10)) * 1000 - now) < UNIT_MS.d;
    const minute = /^\d\d:(\d\d)(:\d\d)?$/.exec(token)?.[1];
    if (minute) return minutes.includes(minute);
    return DATE_PART.test(token) && NAMED_DATE.test(line) && days.some((day) => line.includes(day.slice(0, 4)));
  };
}
