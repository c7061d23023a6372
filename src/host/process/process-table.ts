import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Every process of an attempt has the attempt's folder in this variable, so it can be found if it leaves its group. */
export const ATTEMPT_VARIABLE = 'COUNTERSIGN_ATTEMPT';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** `<boot>:<ticks since it>` on Linux, and `:<seconds since 1970>` elsewhere. */
  startedAt: string;
}

const IS_LINUX = process.platform === 'linux';
/** `ps` gives whole seconds, and our own reading is taken a moment after the start. */
const PS_TOLERANCE_S = 2;

let bootId: string | undefined;

/** The start time of a process that was spawned a moment ago. */
export function startTimeOf(pid: number): string {
  return IS_LINUX ? (readStat(pid)?.startedAt ?? '') : `:${Math.floor(Date.now() / 1000)}`;
}

/** Negative, zero or positive as `a` began before, with or after `b`. NaN across a reboot. */
export function compareStarts(a: string, b: string): number {
  const [bootA, timeA] = a.split(':');
  const [bootB, timeB] = b.split(':');
  const difference = bootA === bootB ? Number(timeA) - Number(timeB) : Number.NaN;
  return !IS_LINUX && Math.abs(difference) <= PS_TOLERANCE_S ? 0 : difference;
}

/** Every living process. Zombies are left out: they run nothing, and only their parent can remove them. */
export function listProcesses(): ProcessInfo[] {
  if (IS_LINUX)
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (readStat(Number(name)) ?? []) : []));
  const table = execFileSync('ps', ['-axo', 'pid=,ppid=,pgid=,stat=,lstart='], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
  });
  return table.split('\n').flatMap((line) => {
    const [pid, parent, group, state = 'Z', ...date] = line.trim().split(/\s+/);
    const startedAt = `:${Date.parse(date.join(' ')) / 1000}`;
    return state.startsWith('Z') ? [] : [{ pid: Number(pid), parent: Number(parent), group: Number(group), startedAt }];
  });
}

/** The attempt that a process was started under, where the system lets us see its environment. */
export function attemptOf(pid: number): string | undefined {
  const variables = readProc(pid, 'environ')?.split('\0') ?? [];
  return variables.find((entry) => entry.startsWith(`${ATTEMPT_VARIABLE}=`))?.slice(ATTEMPT_VARIABLE.length + 1);
}

/** A process, its ancestors, and the leaders of their groups. */
export function lineage(of = process.pid): ProcessInfo[] {
  const table = IS_LINUX ? undefined : listProcesses();
  const find = (pid: number): ProcessInfo | undefined =>
    table ? table.find((info) => info.pid === pid) : readStat(pid);
  const line: ProcessInfo[] = [];
  for (let info = find(of); info && info.pid > 1; info = find(info.parent)) line.push(info, find(info.group) ?? info);
  return line;
}

/** Whether a process has lost its parent, and been taken over by init or by the user's systemd. */
export function isOrphan({ parent }: ProcessInfo): boolean {
  return parent === 1 || readProc(parent, 'comm') === 'systemd\n';
}

/** Whether a process is the bubblewrap that a sandbox runs under. */
export function isSandbox({ pid, group }: ProcessInfo): boolean {
  return pid === group && readProc(pid, 'comm') === 'bwrap\n';
}

function readStat(pid: number): ProcessInfo | undefined {
  const stat = readProc(pid, 'stat');
  // The second field is the program's name, which may hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z' || fields[0] === 'X') return undefined;
  bootId ??= readProc('sys', 'kernel/random/boot_id')?.slice(0, 8) ?? '';
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), startedAt: `${bootId}:${fields[19]}` };
}

export function readProc(entry: number | string, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${entry}/${file}`, 'utf8');
  } catch {
    return undefined;
  }
}
