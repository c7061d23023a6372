export interface Service {
  name: string;
  /** The program and its arguments. */
  command: string[];
  folder: string;
  environment: Record<string, string>;
  /** How long it may take to stop before it is killed. */
  stopSeconds: number;
  /** For launchd, which keeps no log of its own. */
  logFile: string;
}

export function systemdUnit({ command, folder, environment, stopSeconds }: Service): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  const quoted = (text: string): string => literal(JSON.stringify(text));
  // A variable is expanded in the arguments, and not in the program's own path.
  const words = command.map((word, index) => quoted(index === 0 ? word : word.replaceAll('$', () => '$$')));
  return [
    '[Unit]',
    `Description=Countersign in ${literal(folder)}`,
    '',
    '[Service]',
    `WorkingDirectory=${literal(folder)}`,
    `ExecStart=${words.join(' ')}`,
    ...Object.entries(environment).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    'Restart=always',
    'RestartSec=5',
    '# Only Countersign gets SIGTERM, so that its steps can finish.',
    'KillMode=mixed',
    '# A step that runs out of memory fails alone.',
    'OOMPolicy=continue',
    `TimeoutStopSec=${stopSeconds}`,
    '',
    '[Install]',
    'WantedBy=default.target',
  ].join('\n');
}

export function launchdUnit({ name, command, folder, environment, stopSeconds, logFile }: Service): string {
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const string = (text: string): string => `<string>${escaped(text)}</string>`;
  const entry = (key: string, value: string): string => `<key>${escaped(key)}</key> ${value}`;
  const nested = (tag: string, items: string[]): string =>
    [`<${tag}>`, ...items.map((item) => `    ${item}`), `  </${tag}>`].join('\n');
  const variables = Object.entries(environment).map(([key, value]) => entry(key, string(value)));
  const entries = [
    entry('Label', string(name)),
    entry('ProgramArguments', nested('array', command.map(string))),
    entry('WorkingDirectory', string(folder)),
    entry('EnvironmentVariables', nested('dict', variables)),
    entry('RunAtLoad', '<true/>'),
    entry('KeepAlive', '<true/>'),
    entry('ExitTimeOut', `<integer>${stopSeconds}</integer>`),
    entry('StandardOutPath', string(logFile)),
    entry('StandardErrorPath', string(logFile)),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
    '<plist version="1.0">',
    '<dict>',
    ...entries.map((line) => `  ${line}`),
    '</dict>',
    '</plist>',
  ].join('\n');
}
