import { Command } from 'commander';

const INTRODUCTION = `\`countersign COMMAND --help\` adds examples. [The command line](command-line.md) has the shared flags, exit codes and JSON.`;

/** Returns the page's Markdown blocks. Commands are grouped as in the help, and each flag is described once. */
export function commandsPage(commands) {
  const described = new Map();
  const headings = [...new Set(commands.map(({ heading }) => heading))];
  const sections = headings.flatMap((heading) => [
    `## ${heading}`,
    commands
      .filter((command) => command.heading === heading)
      .flatMap((command) => commandLines(command, described))
      .join('\n'),
  ]);
  return ['# Commands', INTRODUCTION, ...sections];
}

function commandLines({ usage, summary, options }, described) {
  const parser = new Command();
  options?.(parser);
  const repeated = parser.options.filter((option) => described.has(optionLine(option)));
  const lines = parser.options.filter((option) => !repeated.includes(option)).map(optionLine);
  for (const line of lines) described.set(line, usage.split(' ')[0]);
  // One flag can mean different things to two commands, so the page names the command that describes it.
  const owners = new Set(repeated.map((option) => `\`${described.get(optionLine(option))}\`'s`));
  const flags = repeated.map(({ long }) => `\`${long}\``);
  const also = flags.length > 0 ? ` Takes ${[...owners].join(' and ')} ${flags.join(', ')}.` : '';
  return [`- **\`${usage}\`**: ${summary}.${also}`, ...lines];
}

function optionLine({ flags, description, argChoices, defaultValue, defaultValueDescription }) {
  const statedDefault = defaultValue ? ` (default: ${defaultValueDescription ?? defaultValue})` : '';
  return `  - \`${argChoices ? flags.replace(/<.*>/, argChoices.join('|')) : flags}\`: ${description}${statedDefault}`;
}
