import { spawn } from 'node:child_process';

/** Prints text, through the user's pager if it is longer than their terminal. The signal closes the pager. */
export async function page(text: string, signal?: AbortSignal): Promise<void> {
  const { isTTY, rows = 24, columns = 80 } = process.stdout;
  const height = text.split('\n').reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / (columns || 80))), 0);
  const pager = process.env.COUNTERSIGN_PAGER ?? process.env.PAGER ?? 'less';
  const isPaged =
    isTTY && process.stdin.isTTY && rows > 0 && height >= rows && pager !== '' && (await show(pager, text, signal));
  if (!isPaged) process.stdout.write(`${text}\n`);
}

/** False if there is no such pager. */
function show(pager: string, text: string, signal: AbortSignal | undefined): Promise<boolean> {
  // Keep colours, and leave the text on the screen for the question that follows it.
  const env = { LESS: 'FRX', ...process.env };
  const child = spawn('sh', ['-c', `exec ${pager}`], { env, signal, stdio: ['pipe', 'inherit', 'ignore'] });
  child.stdin.on('error', () => {}).end(`${text}\n`);
  return new Promise((resolve) =>
    child.on('error', () => {}).on('close', (code) => resolve(code !== 126 && code !== 127)),
  );
}
