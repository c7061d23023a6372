import { dirname } from 'node:path';
import { Option } from 'commander';
import type { ServiceView } from '../../../app/service/service.ts';
import { service as describeService } from '../../../app/service/service.ts';
import { shellWord } from '../../../core/shell/command-words.ts';
import { portFrom } from '../arguments/option-types.ts';
import type { Command } from '../command.ts';
import { indent, lines } from '../render/text.ts';

export const service: Command<{ format: ServiceView['format']; worker?: boolean; port?: number; hooksPort?: number }> =
  {
    usage: 'service',
    summary: 'Print a systemd or launchd unit that keeps serve running',
    examples: ['service', 'service --format launchd --port 8080'],
    options: (parser) =>
      parser
        .addOption(
          new Option('--format <manager>', 'the service manager')
            .choices(['systemd', 'launchd'])
            .default(process.platform === 'darwin' ? 'launchd' : 'systemd', "this host's"),
        )
        .option('--port <number>', 'the port for serve', portFrom(1))
        .option('--hooks-port <number>', 'the port on which serve takes only /hooks/', portFrom(1))
        .addOption(new Option('--worker', 'run worker rather than serve').conflicts(['port', 'hooksPort'])),
    async run(session, _, { format, worker, port, hooksPort }) {
      const portWords = [
        ...(port ? ['--port', String(port)] : []),
        ...(hooksPort ? ['--hooks-port', String(hooksPort)] : []),
      ];
      // A service's output goes to the system's log, which steps can read.
      const words = worker ? ['worker'] : ['serve', ...portWords, '--no-link'];
      const view = describeService(session.project, { format, words });
      const again = session.command('service', '--format', format, ...(worker ? ['--worker'] : portWords));
      const steps = lines(
        `mkdir -p ${shellWord(dirname(view.path))}`,
        `${again} > ${shellWord(view.path)}`,
        ...view.start.map((command) => command.map(shellWord).join(' ')),
      );
      const advice = lines(
        `To install it:\n${indent(steps)}`,
        "It will not have your shell's secrets. Keep them in the project's .env.",
        !worker && `To sign in to its console: ${session.command('token', 'create', 'NAME', '--sign-in')}`,
        ...view.withheld.map(
          (name) => `${name} has a password, so it is left out. Add it to the unit if runs need it.`,
        ),
      );
      if (!session.json) session.warn(`${advice}\n`);
      return { json: view, text: () => view.unit };
    },
  };
