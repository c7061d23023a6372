// The program that enforces the leases of the process that started it. It reads one message from each line of its input.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { endProcesses, type Targets } from '../end-processes.ts';

export interface LeaseMessage {
  file: string;
  /** The processes to kill, and how long from now. This is missing if the owner has given the lease up. */
  terms?: { targets: Targets; ms: number };
}

const leases = new Map<string, { targets: Targets; timer: NodeJS.Timeout }>();

function receive({ file, terms }: LeaseMessage): void {
  clearTimeout(leases.get(file)?.timer);
  leases.delete(file);
  if (!terms) return;
  // Node runs timers before it reads input. If it is this process that was held up, a renewal is waiting to be read.
  const expireUnlessRenewed = (): void => void (leases.get(file)?.timer === timer && expire(file));
  const timer = setTimeout(() => setImmediate(expireUnlessRenewed), Math.max(terms.ms, 0));
  leases.set(file, { targets: terms.targets, timer });
}

function expire(file: string): void {
  const lease = leases.get(file);
  if (!lease) return;
  receive({ file });
  endProcesses({ ...lease.targets, watched: true, graceMs: 0 })
    .then(() => rmSync(file, { force: true }))
    // The file then stays, and the next owner waits for as long as it would for a machine that is out of reach.
    .catch(() => {});
}

// Under this name it survives `killall node` and `pkill -f countersign`, which is when it is needed.
process.title = 'step-watchdog';

createInterface({ input: process.stdin })
  .on('line', (line) => {
    // The last line is incomplete if the owner was killed while it wrote.
    try {
      receive(JSON.parse(line));
    } catch {}
  })
  // The input ends when the owner exits, however it exits.
  .on('close', () => [...leases.keys()].forEach(expire));
