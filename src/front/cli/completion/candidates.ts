import { homedir } from 'node:os';
import type { Command } from '../command.ts';
import { oneLine } from '../render/text.ts';
import type { Session } from '../session.ts';
import { type Candidate, projectValues } from './project-values.ts';
import { nameOf, readTypedLine, type TypedLine } from './typed-line.ts';

/** Arguments that take one of a few fixed words. The command's examples show each of those words. */
const FIXED_WORDS = ['action', 'format', 'shell'];

/** What could stand in place of the last word, which is the one at the cursor. */
export async function candidatesFor(session: Session, commands: Command[], words: string[]): Promise<Candidate[]> {
  const current = words.at(-1) ?? '';
  const line = readTypedLine(commands, words.slice(0, -1));
  if (line.folder) session.moveTo(line.folder.replace(/^~(?=\/|$)/, homedir()));
  const all = await allCandidates(session, commands, line, current);
  return all
    .filter(({ value }) => value.startsWith(current) && !/\p{Cc}/u.test(value))
    .map(({ value, about }) => ({ value, about: oneLine(about) }));
}

async function allCandidates(
  session: Session,
  commands: Command[],
  { command, parser, positionals, pending }: TypedLine,
  current: string,
): Promise<Candidate[]> {
  const fromProject = (placeholder = ''): Promise<Candidate[]> =>
    projectValues(session, placeholder, { current, previous: positionals.at(-1) ?? '' });

  if (pending) return pending.argChoices?.map(plain) ?? fromProject(/<(\w+)/.exec(pending.flags)?.[1]);
  if (current.startsWith('-'))
    return parser
      .createHelp()
      .visibleOptions(parser)
      .map(({ long, short = '', description }) => ({ value: long ?? short, about: description }));
  if (positionals.length === 0 || positionals.join() === 'help')
    return commands.map((each) => ({ value: nameOf(each), about: each.summary }));

  const placeholder = parser.registeredArguments[positionals.length - 1]?.name();
  if (!command || !placeholder) return [];
  if (!FIXED_WORDS.includes(placeholder)) return fromProject(placeholder);
  return [...new Set(command.examples.flatMap((example) => example.split(' ')[positionals.length] ?? []))].map(plain);
}

function plain(value: string): Candidate {
  return { value, about: '' };
}
