import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessGroup } from '../../../core/runs/run-events.ts';
import { statOf } from '../../files/files.ts';
import { newId } from '../../ids.ts';
import { packagePath } from '../../package.ts';
import type { Project } from '../../project/project.ts';
import { hasProcesses } from '../end-processes.ts';
import type { LeaseMessage } from './watchdog.ts';

/** This is longer than a run waits for its database, and no longer than a frozen worker keeps its session. */
const LEASE_MS = 9000;
/** The time that a watchdog on a busy machine is given to act, after a lease has expired. */
const MARGIN_MS = 3000;
const POLL_MS = 50;

let watchdog: ChildProcess | undefined;

/**
 * The right of a run's processes to go on running. With Postgres, a run's next owner may be on another machine, where it
 * cannot end them. So the owner renews this lease whenever the store confirms its ownership, and a watchdog process
 * kills them if the lease expires or the owner dies. The lease has a file for as long as they may be running.
 */
export class Lease {
  readonly #file: string;
  readonly #runDir: string;
  #groups: ProcessGroup[] = [];
  #since: string | undefined;
  #expiresAt = performance.now() + LEASE_MS;

  constructor({ leasesDir }: Project, runDir: string) {
    this.#runDir = runDir;
    this.#file = join(leasesDir, `${basename(runDir)}.${newId('lease')}`);
    mkdirSync(leasesDir, { recursive: true, mode: 0o700 });
    writeFileSync(this.#file, '');
  }

  get hasExpired(): boolean {
    return performance.now() >= this.#expiresAt;
  }

  /** Whether the lease expired while a step had processes, which the watchdog may therefore have killed. */
  get hasCutOffSteps(): boolean {
    return this.hasExpired && this.#groups.length > 0;
  }

  /** Call this before the group is released, so that nothing runs unwatched. */
  cover(group: ProcessGroup): void {
    this.#groups.push(group);
    this.#since ??= group.startedAt;
    this.#tellWatchdog(this.#expiresAt);
  }

  /** The id of a group that has ended may be given to another, which must not be killed. */
  forgetEnded(): void {
    const running = this.#groups.filter(hasProcesses);
    if (!this.hasExpired) this.#groups = running;
  }

  /** `askedAt` is the value of `performance.now()` just before the store was asked. An expired lease stays expired. */
  renew(askedAt: number): void {
    if (this.hasExpired) return;
    const expiresAt = Math.max(this.#expiresAt, askedAt + LEASE_MS);
    this.forgetEnded();
    this.#tellWatchdog(expiresAt);
    // If this process was suspended just before it wrote, the watchdog may have acted already.
    if (!this.hasExpired) this.#expiresAt = expiresAt;
  }

  /** Gives the lease up, once the owner itself has ended the run's processes. */
  close(): void {
    send({ file: this.#file });
    rmSync(this.#file, { force: true });
  }

  #tellWatchdog(expiresAt: number): void {
    const targets = { groups: this.#groups, since: this.#since, folder: this.#runDir };
    send({ file: this.#file, terms: { targets, ms: expiresAt - performance.now() } });
  }
}

/**
 * Waits until no process that an earlier owner started for a run can still be running, on any machine. Call it after
 * taking the run over, since from then on the earlier owner cannot renew. It usually returns at once, because the
 * watchdog has removed the lease's file. If that machine is out of reach, it waits for the lease to expire.
 */
export async function waitForEarlierLeases({ leasesDir }: Project, run: string): Promise<void> {
  const earlier = (): string[] =>
    statOf(leasesDir) ? readdirSync(leasesDir).filter((name) => name.startsWith(`${run}.`)) : [];
  const expiredAt = performance.now() + LEASE_MS + MARGIN_MS;
  while (earlier().length > 0 && performance.now() < expiredAt) await delay(POLL_MS);
  for (const name of earlier()) rmSync(join(leasesDir, name), { force: true });
}

/** Each message has all of a lease's terms, so a watchdog that was killed is replaced at the next renewal. */
function send(message: LeaseMessage): void {
  watchdog ??= startWatchdog();
  watchdog.stdin?.write(`${JSON.stringify(message)}\n`);
}

function startWatchdog(): ChildProcess {
  // In a group of its own, it is not reached by a signal that stops or kills this process's whole group.
  const child = spawn(process.execPath, [packagePath('dist', 'programs', 'watchdog.cjs')], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = (): void => {
    if (watchdog === child) watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  child.stdin?.on('error', () => {});
  return child;
}
