import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { CountersignError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { packagePath } from '../../host/package.ts';
import type { Project } from '../../host/project/project.ts';
import { requireProject } from '../../host/project/require-project.ts';
import type { Environment } from '../../host/project/secrets.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { refuseProblems } from '../../host/project/workflows/definitions.ts';
import { serviceEnvironment } from './service-environment.ts';
import { launchdUnit, systemdUnit } from './service-unit.ts';

/** Time to interrupt the runs that are still going when the time to drain is over. */
const STOP_MARGIN_SECONDS = 30;

export interface ServiceView {
  format: 'systemd' | 'launchd';
  name: string;
  /** Where the service manager looks for it. */
  path: string;
  unit: string;
  /** The commands that start it once it is saved there, each as its words. */
  start: string[][];
  /** The variables that it would need and does not have, since each has a password in it. */
  withheld: string[];
}

/** A unit that keeps `serve` or `worker` running as this user, with their settings. It installs nothing. */
export function service(
  project: Project,
  { format, words }: { format: ServiceView['format']; words: string[] },
  environment: Environment = process.env,
): ServiceView {
  requireProject(project);
  const { settings, problems } = loadSettings(project);
  refuseProblems(problems);
  const { root } = project;
  if (/\p{Cc}/u.test(root))
    throw new CountersignError('usage', "The project's path holds a control character, which a unit cannot.", {
      hint: 'Rename the folder.',
    });
  const name = `countersign-${basename(root).replace(/[^\w-]+/g, '-')}-${sha256(root).slice(0, 6)}`;
  const { carried, withheld } = serviceEnvironment(environment);
  const described = {
    name,
    command: [process.execPath, packagePath('bin', 'countersign.cjs'), '-C', root, ...words],
    folder: root,
    environment: carried,
    stopSeconds: Math.ceil(settings.worker.drainMs / 1000) + STOP_MARGIN_SECONDS,
    logFile: join(homedir(), 'Library', 'Logs', `${name}.log`),
  };
  if (format === 'launchd') {
    const path = join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`);
    const start = [['launchctl', 'bootstrap', `gui/${process.getuid?.()}`, path]];
    return { format, name, path, unit: launchdUnit(described), start, withheld };
  }
  const path = join(environment.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', `${name}.service`);
  const start = [
    ['systemctl', '--user', 'enable', '--now', name],
    ['loginctl', 'enable-linger'],
  ];
  return { format, name, path, unit: systemdUnit(described), start, withheld };
}
