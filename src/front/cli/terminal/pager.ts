import { spawn } from 'node:child_process';
import type { Session } from '../session.ts';
import type { Surroundings } from '../surroundings.ts';

/** Prints text, through the user's pager if it is longer than their terminal. The signal closes the pager. */
export async function page(session: Session, text: string, signal?: AbortSignal): Promise<void> {
  const { surroundings, isOnTerminal } = session;
  const { rows = 24, columns = 80 } = surroundings.stdout;
  const height = text.split('\n').reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / (columns || 80))), 0);
  const isPaged = isOnTerminal && rows > 0 && height >= rows && (await showInPager(surroundings, text, signal));
  if (!isPaged) surroundings.stdout.write(`${text}\n`);
}

/** Resolves with false if the user has turned the pager off, or it is not installed. */
async function showInPager({ env, stdout }: Surroundings, text: string, signal?: AbortSignal): Promise<boolean> {
  const pager = env.COUNTERSIGN_PAGER ?? env.PAGER ?? 'less';
  if (pager === '') return false;
  const child = spawn('sh', ['-c', `exec ${pager}`], {
    // These flags keep colours, and leave the text on the screen for the question that follows it.
    env: { LESS: 'FRX', ...env },
    signal,
    stdio: ['pipe', stdout, 'ignore'],
  });
  child.stdin.on('error', () => {}).end(`${text}\n`);
  return new Promise((resolve) =>
    child.on('error', () => {}).on('close', (code) => resolve(code !== 126 && code !== 127)),
  );
}
