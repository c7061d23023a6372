import { closeSync, constants, fstatSync, openSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CountersignError, refusal } from '../../core/errors.ts';
import { STDERR, STDOUT } from '../../core/runs/evidence.ts';
import { shortPath } from '../../core/runs/paths.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import { suggest } from '../../core/text/words.ts';
import { TRACE } from '../../core/turns/trace.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import type { App } from '../app.ts';

export const LOGS = { stdout: STDOUT, stderr: STDERR } as const;

export interface AttemptAddress {
  run: string;
  /** A visit's path, or a step's id for its latest visit. */
  step: string;
  /** The latest, if none is given. */
  attempt?: number | undefined;
}

/** A file that may be shown or sent. Whoever gets one closes it. A log that nothing was printed to has no descriptor. */
export interface OpenFile {
  name: string;
  fd: number | undefined;
  /** The bytes of a file that is a part of another, and so has no descriptor. */
  data?: Buffer;
  bytes: number;
  /** A secret in it is `***`. For a log, this is known once its attempt has ended. */
  masked: boolean;
}

export interface LogSizes {
  step: string;
  path: string;
  attempt: number;
  status: string;
  bytes: Record<keyof typeof LOGS, number>;
}

/** How much each attempt has printed so far. */
export async function logSizes({ store, evidence }: App, run: string): Promise<LogSizes[]> {
  const { visits } = await historyOf(store, run);
  return [...visits.values()].flatMap(({ id, path, attempts }) =>
    attempts.map(({ attempt, dir, result }) => {
      const sizeOf = (log: string): number =>
        (result ? result.records[log]?.bytes : statOf(evidence.path(dir, log))?.size) ?? 0;
      const bytes = { stdout: sizeOf(STDOUT), stderr: sizeOf(STDERR) };
      return { step: id, path, attempt, status: result?.status ?? 'running', bytes };
    }),
  );
}

/** A log, a prompt or another of the engine's own files. They are masked as they are written. */
export async function openRecord(app: App, address: AttemptAddress, name: string): Promise<OpenFile> {
  const { dir, result } = await findAttempt(app, address);
  const path = app.evidence.path(dir, name);
  const isLog = [STDOUT, STDERR, TRACE].includes(name);
  if (result ? Object.hasOwn(result.records, name) : isLog && statOf(path))
    return openEvidence(app, path, name, result?.records[name]?.masked === true);
  if (isLog) return { name, fd: undefined, bytes: 0, masked: false };
  throw noSuchFile(address, name, Object.keys(result?.records ?? {}));
}

/** A file that a step wrote, or its masked copy. Until its attempt is sealed nobody has looked for secrets in it. */
export async function openOutput(app: App, address: AttemptAddress, name: string): Promise<OpenFile> {
  const { dir, result } = await findAttempt(app, address);
  if (!result)
    throw refusal('not_sealed', `"${address.step}" is still running.`, 'Its files can be read once it ends.');
  if (!Object.hasOwn(result.files, name)) throw noSuchFile(address, name, Object.keys(result.files));
  const file = result.files[name];
  return openEvidence(app, app.evidence.shownPath(dir, name, file), name, file?.masked !== undefined);
}

async function findAttempt({ store }: App, { run, step, attempt }: AttemptAddress): Promise<AttemptRecord> {
  const visits = [...(await historyOf(store, run)).visits.values()];
  const visit =
    visits.find(({ path }) => path === step) ??
    visits.findLast(({ id }) => id === step) ??
    visits.find(({ path }) => shortPath(path) === step);
  if (!visit) {
    const hint = suggest(step, [...new Set(visits.map(({ id }) => id))]);
    throw new CountersignError('not_found', `${run} has not reached a step "${step}".`, { hint });
  }
  const found = visit.attempts.findLast((made) => attempt === undefined || made.attempt === attempt);
  if (found) return found;
  throw new CountersignError('not_found', `"${step}" has no attempt${attempt === undefined ? '' : ` ${attempt}`}.`);
}

/** With no sandbox, a later step can put a link where a file or a folder of evidence was. */
export function openEvidence({ evidence }: App, path: string, name: string, masked: boolean): OpenFile {
  const expected = join(realpathSync(evidence.root), relative(evidence.root, path));
  if (isInside(evidence.root, path) && statOf(path) && realpathSync(path) === expected) {
    const fd = openSync(expected, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const stats = fstatSync(fd);
    if (stats.isFile()) return { name, fd, bytes: stats.size, masked };
    closeSync(fd);
  }
  throw new CountersignError('not_found', `"${name}" is missing, or is no longer a regular file.`, {
    code: 'evidence_damaged',
    hint: 'Run "countersign audit" to see what is damaged.',
  });
}

function noSuchFile({ step }: AttemptAddress, name: string, known: string[]): CountersignError {
  return new CountersignError('not_found', `"${step}" left no file "${name}".`, { hint: suggest(name, known) });
}
