import type { CrontabNote } from '../views.ts';
import { readTimes } from './times.ts';

export interface Variable {
  name: string;
  value: string;
  line: number;
}

export interface Entry {
  line: number;
  /** Null for `@reboot`. */
  cron: string | null;
  /** All that follows the times: the user, if the file has that column, and the command. */
  rest: string;
  /** The comment lines right above it. */
  comments: string[];
  /** The variables that were set above it, each with its latest value. */
  variables: Variable[];
}

export interface Crontab {
  entries: Entry[];
  /** Every assignment, in order. */
  variables: Variable[];
  /** Whether a comment that labels the columns has one for the user. Undefined if there is no such comment. */
  labelsUser: boolean | undefined;
  errors: CrontabNote[];
}

const ASSIGNMENT = /^(?:"([^"=]+)"|'([^'=]+)'|([^\s="'#]+))[ \t]*=[ \t]*(.*)$/s;
/** A leading `-` only keeps the job out of cronie's log. */
const JOB = /^-?(@\S*|(?:\S+[ \t]+){4}\S+)[ \t]+(\S.*)$/s;
const COLUMN_LABELS = /^(?:m\s+h\s+dom\s+mon\s+dow|(?:\*\s+){4}\*)\s+(user\S*\s+)?command\b/i;

/** Reads a crontab as crontab(5) describes it. A line that cannot be read is reported, and stops no other. */
export function parseCrontab(lines: string[]): Crontab {
  const crontab: Crontab = { entries: [], variables: [], labelsUser: undefined, errors: [] };
  const current = new Map<string, Variable>();
  let comments: string[] = [];
  for (const [index, whole] of lines.entries()) {
    const [line, text] = [index + 1, whole.replace(/^[ \t]+/, '')];
    if (text.startsWith('#')) {
      const comment = text.replace(/^#+/, '').trim();
      const labels = COLUMN_LABELS.exec(comment);
      if (labels) crontab.labelsUser = labels[1] !== undefined;
      // What stands above the column labels, or above a job that is commented out, is not about the next job.
      if (labels || comment === '' || 'cron' in readJob(comment) || ASSIGNMENT.test(comment)) comments = [];
      else if (/[\p{L}\d]/u.test(comment)) comments.push(comment);
      continue;
    }
    const variable = readVariable(text, line);
    if (variable) {
      current.set(variable.name, variable);
      crontab.variables.push(variable);
      continue;
    }
    if (text.trim() !== '') {
      const job = readJob(text);
      if ('error' in job) crontab.errors.push({ kind: 'error', rule: 'invalid-line', line, message: job.error });
      else crontab.entries.push({ line, ...job, comments, variables: [...current.values()] });
    }
    comments = [];
  }
  return crontab;
}

/** Cron removes one pair of quotes around the whole value. It expands nothing, and `#` starts no comment. */
function readVariable(text: string, line: number): Variable | undefined {
  const [, double, single, bare, written = ''] = ASSIGNMENT.exec(text) ?? [];
  const name = double ?? single ?? bare;
  const value = written.trimEnd();
  return name === undefined ? undefined : { name, value: /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value, line };
}

function readJob(text: string): Pick<Entry, 'cron' | 'rest'> | { error: string } {
  const [, when, rest] = JOB.exec(text) ?? [];
  if (!when || !rest) return { error: 'It is neither NAME=value, nor five time fields and a command.' };
  const times = readTimes(when.split(/[ \t]+/));
  return 'error' in times ? times : { cron: times.cron, rest };
}
