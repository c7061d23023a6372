import { simpleCommands } from './command-words.ts';

/** Programs that run nothing of the files that they are given. */
const READ_OR_MOVE = new Set(
  `[ [[ base64 basename cat chmod cmp cp curl cut diff dirname du echo false file grep gzip head install jq ln ls mkdir mv printf realpath rm rmdir rsync scp sha256sum sort stat tail tar tee test touch tr true uniq wc zip`.split(
    ' ',
  ),
);
const COPIERS = new Set(['cp', 'mv', 'ln', 'install', 'rsync']);
const INTERPRETER = /^(\.|source|(ba|da|z|k)?sh|python[\d.]*|node|deno|bun|ruby|perl|php)$/;
/** Words that stand before the program itself. */
const PREFIXES = new Set(
  '! { if then elif else while until do time exec env nohup command export local set'.split(' '),
);
const ASSIGNMENT = /^(\w+)=(.*)$/s;
const VARIABLE = /\$\{?(\w+)\}?/g;

/** What shell source does with the paths that it names. Each path is as written, with the known variables filled in. */
export interface Targets {
  /** The folders that it goes into. */
  entered: string[];
  /** What it starts, or gives to an interpreter as the program. */
  started: string[];
  /** What it hands to a program that may run it, such as `make -C` or a script of the user's. */
  handed: string[];
  copies: { from: string; to: string }[];
  /** It starts some program that may run code, which may also find a path in the environment. */
  runsCode: boolean;
}

export function targetsOf(source: string, given: Record<string, string>): Targets {
  const variables = new Map(Object.entries(given));
  const expand = (word: string): string => word.replace(VARIABLE, (match, name) => variables.get(name) ?? match);
  const targets: Targets = { entered: [], started: [], handed: [], copies: [], runsCode: false };
  for (const words of simpleCommands(source)) {
    const start = words.findIndex((word) => !PREFIXES.has(word) && !ASSIGNMENT.test(word) && !word.startsWith('-'));
    for (const word of start < 0 ? words : words.slice(0, start)) {
      const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
      if (name) variables.set(name, expand(value));
      if (name?.endsWith('PATH')) targets.handed.push(...expand(value).split(':'));
    }
    if (start >= 0) addCommand(targets, words.slice(start).map(expand));
  }
  return targets;
}

function addCommand(targets: Targets, [program = '', ...args]: string[]): void {
  const operands = args.filter((word) => !word.startsWith('-'));
  const [first = '', ...others] = operands;
  if (program === 'cd' || program === 'pushd') targets.entered.push(first);
  else if (COPIERS.has(program))
    targets.copies.push(...operands.slice(0, -1).map((from) => ({ from, to: others.at(-1) ?? '' })));
  else if (
    !READ_OR_MOVE.has(program) &&
    !['fi', 'done', 'esac', '}'].includes(program) &&
    !(program === 'git' && first === 'clone')
  ) {
    targets.runsCode = true;
    if (program.includes('/')) targets.started.push(program);
    if (INTERPRETER.test(program.split('/').at(-1) ?? '')) targets.started.push(first);
    // A quoted word may be a command in its turn, as for `bash -c`.
    targets.handed.push(...args.flatMap((word) => [word.replace(/^-[\w-]+=/, ''), ...word.split(/[\s;&|()"']+/)]));
  }
}
