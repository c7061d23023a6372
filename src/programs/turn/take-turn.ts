import { Console } from 'node:console';
import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { BRIEF_VARIABLE, type Server, type TurnConfig } from '../../core/agents/turn-config.ts';
import { messageOf } from '../../core/errors.ts';
import { OWN_SERVER } from '../../core/settings/mcp-servers.ts';
import { TRACE_FD, type Usage } from '../../core/turns/trace.ts';
import { describeAllowance, remainder } from '../../core/turns/usage.ts';
import { openPorts } from '../network/open-ports.ts';
import { withProxy } from '../network/proxy.ts';
import { Failure } from './failure.ts';
import { Tracer } from './tracer.ts';
import { useWritableFolders } from './writable.ts';

export interface Turn<B extends TurnConfig> {
  config: B;
  prompt: string;
  /** The turn's own tools first, then `mcp_servers`. */
  servers: Server[];
  trace: Tracer;
  /** Aborts when the engine asks the turn to stop, or its budget is passed. */
  signal: AbortSignal;
  /** Reports the turn's total usage so far, and stops the turn if that is over its budget. */
  reportUsage(usage: Usage): void;
}

const STOPPED = new Error('The turn was stopped.');

/**
 * Runs one agent turn, and exits. The prompt comes on stdin, the reply goes to stdout, and the trace goes to its own
 * file descriptor.
 */
export async function takeTurn<B extends TurnConfig>(work: (turn: Turn<B>) => Promise<void>): Promise<never> {
  const config = JSON.parse(process.env[BRIEF_VARIABLE] ?? '') as B;
  delete process.env[BRIEF_VARIABLE];
  // Only the reply may go to stdout, so whatever libraries log is sent to stderr.
  globalThis.console = new Console(process.stderr);
  useWritableFolders();
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(STOPPED);
  // The engine writes here to ask for a stop, and the channel closes if the engine dies.
  const channel = new Socket({ fd: TRACE_FD }).on('data', stop).on('end', stop).on('error', stop);
  process.on('SIGTERM', stop).on('SIGINT', stop);
  const trace = new Tracer((line) => channel.write(line));
  const reportUsage = (usage: Usage): void => {
    trace.event({ type: 'usage', ...usage });
    if (Object.values(remainder(config.allowance, usage)).some((left) => left < 0))
      stopping.abort(new Failure('budget', `it was allowed ${describeAllowance(config.allowance)}`));
  };

  let ending: unknown;
  try {
    await openPorts();
    const servers = [...ownServer(), ...config.servers.map(withProxy)];
    await work({
      config,
      prompt: readFileSync(0, 'utf8'),
      servers,
      trace,
      signal: stopping.signal,
      reportUsage,
    });
    trace.flush();
    if (!trace.reply && !trace.hasActed) throw new Failure('garbled', 'it ended its turn with no word and no action');
  } catch (error) {
    ending = error;
  }
  // If the turn was stopped, report the reason for the stop. Any later error is only a result of it.
  ending = stopping.signal.reason ?? ending;
  trace.flush();
  if (ending && ending !== STOPPED) {
    const { cause, message, retryAfterMs } =
      ending instanceof Failure ? ending : new Failure('crashed', messageOf(ending));
    trace.event({ type: 'failure', cause, message, retryAfterMs });
  }
  const reply = ending || !trace.reply ? '' : `${trace.reply.trim()}\n`;
  await new Promise((resolve) => channel.write('', resolve));
  await new Promise((resolve) => process.stdout.write(reply, resolve));
  process.exit(ending ? 1 : 0);
}

function ownServer(): Server[] {
  const { COUNTERSIGN_TURN_URL: url, COUNTERSIGN_TURN_TOKEN: token } = process.env;
  return url ? [{ name: OWN_SERVER, url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } }] : [];
}
