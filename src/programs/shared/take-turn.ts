import { Console } from 'node:console';
import { readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { BRIEF_VARIABLE, type Brief, type Server } from '../../core/agents/brief.ts';
import { messageOf } from '../../core/errors.ts';
import { OWN_SERVER } from '../../core/settings/mcp-servers.ts';
import { TRACE_FD, type Usage } from '../../core/turns/trace.ts';
import { describeAllowance, remainder } from '../../core/turns/usage.ts';
import { Failure } from './failure.ts';
import { openPorts } from './open-ports.ts';
import { withProxy } from './proxy.ts';
import { Tracer } from './tracer.ts';
import { useWritableFolders } from './writable.ts';

export interface Turn<B extends Brief> {
  brief: B;
  prompt: string;
  /** The turn's own tools first, then `mcp_servers`. */
  servers: Server[];
  trace: Tracer;
  /** Aborts when the engine asks the turn to stop, or its budget is passed. */
  signal: AbortSignal;
  /** Records what the turn has used in all so far. */
  spend(usage: Usage): void;
}

const STOPPED = new Error('The turn was stopped.');

/** The frame of a bundled program: the prompt on stdin, the reply on stdout, and the trace on its own channel. */
export async function takeTurn<B extends Brief>(work: (turn: Turn<B>) => Promise<void>): Promise<never> {
  const brief = JSON.parse(process.env[BRIEF_VARIABLE] ?? '') as B;
  delete process.env[BRIEF_VARIABLE];
  // Libraries log to stdout, which is the reply's alone.
  globalThis.console = new Console(process.stderr);
  useWritableFolders();
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(STOPPED);
  // The engine writes here to ask for a stop, and the channel closes if the engine dies.
  const channel = new Socket({ fd: TRACE_FD }).on('data', stop).on('end', stop).on('error', stop);
  process.on('SIGTERM', stop).on('SIGINT', stop);
  const trace = new Tracer((line) => channel.write(line));
  const spend = (usage: Usage): void => {
    trace.event({ type: 'usage', ...usage });
    if (Object.values(remainder(brief.allowance, usage)).some((left) => left < 0))
      stopping.abort(new Failure('budget', `it was allowed ${describeAllowance(brief.allowance)}`));
  };

  let ending: unknown;
  try {
    await openPorts();
    const servers = [...ownServer(), ...brief.servers.map(withProxy)];
    await work({ brief, prompt: readFileSync(0, 'utf8'), servers, trace, signal: stopping.signal, spend });
    trace.flush();
    if (!trace.reply && !trace.hasActed) throw new Failure('garbled', 'it ended its turn with no word and no action');
  } catch (error) {
    ending = error;
  }
  // What breaks after a stop is its effect, and not the cause.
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
