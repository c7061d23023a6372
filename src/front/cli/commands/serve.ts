import type { Command as Parser } from 'commander';
import { hideOutputFromSteps } from '../../../app/access/hide-output.ts';
import { DEFAULT_PORT } from '../../../core/access/local-address.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import { serve as startServer } from '../../http/server.ts';
import { portFrom } from '../arguments/option-types.ts';
import { addWorkerFlags, type WorkerFlags, workerOptions } from '../arguments/worker-options.ts';
import type { Command, Result } from '../command.ts';
import { labelled, paragraphs } from '../render/text.ts';
import type { Session } from '../session.ts';

export interface ServeFlags extends WorkerFlags {
  port?: number;
  hooksPort?: number;
  link?: boolean;
}

export const serve: Command<ServeFlags> = {
  usage: 'serve',
  summary: 'Run the scheduler, the API and the console, on 127.0.0.1',
  examples: ['serve', 'serve --port 0 --json'],
  options: (parser) =>
    addWorkerFlags(
      addPortFlag(parser)
        .option('--hooks-port <number>', 'a second port, which serves only /hooks/, for a tunnel', portFrom(0))
        .option('--no-link', 'print no sign-in link, for output that goes to a log'),
    ),
  run: (session, _, flags) => serveUntilStopped(session, flags),
};

export function addPortFlag(parser: Parser): Parser {
  return parser.option(
    '--port <number>',
    `the port to listen on; 0 picks a free one (default: ${DEFAULT_PORT})`,
    portFrom(0),
  );
}

/** Prints the sign-in link as soon as it listens, and nothing when it ends. */
export async function serveUntilStopped(session: Session, flags: ServeFlags): Promise<Result> {
  const { style, project } = session;
  const { stdout } = session.surroundings;
  requireProject(project);
  const options = await workerOptions(session, flags);
  const by = await session.caller();
  const { link = true } = flags;
  if (link && 'fd' in stdout) hideOutputFromSteps(project, Number(stdout.fd));
  const { url, publicUrl, address, hooksAddress, done } = await startServer(await session.app(), {
    ...options,
    port: flags.port ?? DEFAULT_PORT,
    hooksPort: flags.hooksPort,
    by,
    link,
  });
  // Print one line now, because a program that reads it cannot wait for the server to exit.
  if (session.json)
    stdout.write(
      `${JSON.stringify({ url, public_url: publicUrl, address, hooks_address: hooksAddress ?? undefined })}\n`,
    );
  const links = [
    [link ? 'Sign in' : 'Console', style.cyan(url)],
    ...(publicUrl ? [['From outside', style.cyan(publicUrl)]] : []),
  ];
  if (hooksAddress) links.push(['Webhooks', `${hooksAddress}/hooks/WORKFLOW`]);
  const makeLink = session.command('token', 'create', 'NAME', '--sign-in');
  const power =
    by.kind === 'agent'
      ? `Whoever has the link counts as ${by.name}. To answer as a person, run this in your own terminal: ${makeLink}\n `
      : 'Whoever has the link can act as you.';
  const warning = style.dim(link ? `${power} Ctrl-C stops the server.` : `For a sign-in link, run: ${makeLink}`);
  session.say(`\n${paragraphs(labelled(links, style), `  ${warning}`)}\n`);
  await done;
  return { json: undefined, text: () => '' };
}
