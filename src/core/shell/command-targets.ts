import { redirectTargets, simpleCommands } from './command-words.ts';

/** Programs that never execute the files that they are given. */
const READ_OR_MOVE = new Set(
  `[ [[ base64 basename cat chmod cmp cp curl cut diff dirname du echo false file grep gzip head install jq ln ls mkdir mv printf realpath rm rmdir rsync scp sha256sum sort stat tail tar tee test touch tr true uniq wc zip`.split(
    ' ',
  ),
);
/** Those of them that use only a file's name. */
const NAME_ONLY = new Set('basename dirname echo false ls mkdir printf realpath tr true'.split(' '));
/** Those of them that work on everything in a folder that they are given. */
const RECURSIVE = new Set('chmod cp diff du install ln mv rm rsync scp tar zip'.split(' '));
const COPIERS = new Set(['cp', 'mv', 'ln', 'install', 'rsync']);
const INTERPRETER = /^(\.|source|(ba|da|z|k)?sh|python[\d.]*|node|deno|bun|ruby|perl|php)$/;
/** Programs that load code from the project in their folder, such as its `node_modules`, without being given a path. */
const PROJECT_TOOL =
  /^(npm|npx|pnpm|pnpx|yarn|corepack|bunx?|deno|tsx|g?make|just|task|cmake|ninja|cargo|go|mvn|gradle|dotnet|pytest|tox|nox|uvx?|pip[\d.]*|pipenv|poetry|pdm|hatch|bundle|rake|composer|mix|terraform|tofu)$/;
const WRAPPER = /^(timeout|nice|xargs|flock|xvfb-run)$/;
const SHELL = /^(\.|source|(ba|da|z|k)?sh)$/;
/** With one of these options, an interpreter runs a module or inline code, whose imports are found in its folder. */
const INLINE_OPTION = /^(-[cemp]|--eval|--print|--test|--run)$/;
/** Words that can come before the program's name in a command. */
const PREFIXES = new Set(
  '! { if then elif else while until do time exec env nohup command export local set'.split(' '),
);
const ASSIGNMENT = /^(\w+)=(.*)$/s;
/** `$NAME`, `${NAME}`, `${NAME:?message}` or `${NAME:-default}`. */
const VARIABLE = /\$(?:(\w+)|\{(\w+)(?::?\?[^}]*|:?[-=]([^}]*))?\})/g;
const HOME_FOLDER = /^~(?=\/|$)/;
/** The usual shell idioms for a script's own folder, an absolute path and the working directory. */
const SCRIPT_FOLDER = /\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)/g;
const ABSOLUTE_FOLDER = /\$\(cd (?:-- |-P )?"?([^\s"()]+)"? (?:&&|;) pwd(?: -P)?\)/g;
const REAL_PATH = /\$\((?:realpath|readlink -f) "?([^\s"()]+)"?\)/g;
const WORKING_FOLDER = /\$\(pwd\)|\$\{PWD\}|\$PWD\b/g;
/** The `eval` of a line such as `eval "$(ssh-agent)"`, and the program whose output it runs. */
const EVAL_OF_OUTPUT = /\beval(?= "?\$\(([\w./-]+))/g;
/** With only these options, or none, an interpreter runs its standard input. */
const STDIN_OPTION = /^-[seux]*$/;

export const ANY_FILE = '*';

/** What shell source does with the paths that it names. Each path is as written, with the known variables filled in. */
export interface Targets {
  /** The folders that it enters with `cd` or `pushd`. */
  entered: string[];
  /** The files that it executes, directly or through an interpreter. */
  started: string[];
  /** The paths that it passes to a program that might execute them, such as `make -C` or a script of the user's. */
  passed: string[];
  /**
   * The copies that it makes. A git clone copies only the repository's own files, and not the work trees inside its
   * folder.
   */
  copies: { from: string; to: string; isClone?: true }[];
  /** The files that it reads, writes, copies, moves or removes, with programs that do not execute them. */
  handled: { path: string; isRecursive: boolean }[];
  /** The names of the files that it runs from a folder which is known only at run time. Unknown names are `ANY_FILE`. */
  computed: string[];
  /** What it removes or renames. */
  removed: string[];
  /** Whether it starts any program that can execute code. Such a program could also find a path in the environment. */
  runsCode: boolean;
  /** Whether it starts a program that loads code from the project in its folder, as `npm test` does. */
  runsProject: boolean;
}

/** Analyses shell source without running it. If the source comes from a file, `scriptFolder` is that file's folder. */
export function targetsOf(source: string, given: Record<string, string>, scriptFolder = '.'): Targets {
  const variables = new Map([...Object.entries(given), ['_script_folder', scriptFolder]]);
  const expand = (word: string): string =>
    word
      .replace(HOME_FOLDER, '$$HOME')
      .replace(VARIABLE, (match, bare, braced, fallback) =>
        fallback === undefined ? (variables.get(bare ?? braced) ?? match) : variables.get(braced) || expand(fallback),
      );
  const spelledOut = source
    .replace(REAL_PATH, '$1')
    .replace(SCRIPT_FOLDER, '$${_script_folder}')
    .replace(ABSOLUTE_FOLDER, '$1')
    .replace(WORKING_FOLDER, '.')
    .replace(EVAL_OF_OUTPUT, (match, program) => (READ_OR_MOVE.has(program) ? match : 'true'));
  const read: string[] = [];
  const targets: Targets = {
    entered: [],
    started: [],
    passed: [],
    copies: [],
    handled: [],
    computed: [],
    removed: [],
    runsCode: false,
    runsProject: false,
  };
  for (const words of simpleCommands(spelledOut)) {
    const start = words.findIndex((word) => !PREFIXES.has(word) && !ASSIGNMENT.test(word) && !word.startsWith('-'));
    for (const word of start < 0 ? words : words.slice(0, start)) {
      const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
      if (name) variables.set(name, expand(value));
      if (name?.endsWith('PATH')) targets.passed.push(...expand(value).split(':'));
    }
    if (start < 0) continue;
    const command = words.slice(start).map(expand);
    addCommand(targets, read, command);
    targets.handled.push(...handledBy(command));
    targets.computed.push(...computedBy(command));
  }
  if (targets.computed.includes(ANY_FILE)) targets.passed.push(...targets.handled.map(({ path }) => path));
  if (targets.entered.some((folder) => folder.startsWith('$')))
    targets.computed.push(...targets.started.map(lastName), ...(targets.runsProject ? [ANY_FILE] : []));
  targets.handled.push(...redirectTargets(spelledOut).map((word) => ({ path: expand(word), isRecursive: false })));
  for (const { from, to } of targets.copies)
    targets.handled.push({ path: to, isRecursive: false }, { path: `${to}/${lastName(from)}`, isRecursive: true });
  return targets;
}

/** `read` collects the files that earlier commands read, because a pipe may feed them to an interpreter. */
function addCommand(targets: Targets, read: string[], [program = '', ...args]: string[]): void {
  const operands = args.filter((word) => !word.startsWith('-'));
  const [first = '', ...others] = operands;
  if (program === 'rm' || program === 'rmdir' || (program === 'git' && removesWorktree(args)))
    targets.removed.push(...operands);
  if (program === 'mv') targets.removed.push(...operands.slice(0, -1));
  if (program === 'cd' || program === 'pushd') targets.entered.push(first);
  else if (COPIERS.has(program))
    targets.copies.push(...operands.slice(0, -1).map((from) => ({ from, to: others.at(-1) ?? '' })));
  else if (program === 'git' && first === 'clone')
    targets.copies.push({ from: operands.at(-2) ?? '', to: operands.at(-1) ?? '', isClone: true });
  else if (READ_OR_MOVE.has(program)) read.push(...operands);
  else if (!['fi', 'done', 'esac', '}'].includes(program) && !(program === 'git' && removesWorktree(args))) {
    targets.runsCode = true;
    if (program.includes('/')) targets.started.push(program);
    const name = lastName(program);
    const isInline = INTERPRETER.test(name) && !SHELL.test(name) && INLINE_OPTION.test(args[0] ?? '');
    // A tool may also be started by another program, as in `timeout 60 npm test` or `sh -c 'npm test'`.
    const wrapped = WRAPPER.test(name) || SHELL.test(name) ? args.flatMap((word) => word.split(/[\s;&|()]+/)) : [];
    targets.runsProject ||= isInline || [name, ...wrapped].some((word) => PROJECT_TOOL.test(word));
    if (INTERPRETER.test(name))
      targets.started.push(...(args.every((word) => STDIN_OPTION.test(word)) ? read : [first]));
    // A quoted argument may itself be a command, as with `bash -c`.
    targets.passed.push(...args.flatMap((word) => [word.replace(/^-[\w-]+=/, ''), ...word.split(/[\s;&|()"']+/)]));
  }
}

function handledBy([program = '', ...args]: string[]): Targets['handled'] {
  const operands = args.filter((word) => !word.startsWith('-'));
  const whole = (paths: string[]) => paths.map((path) => ({ path, isRecursive: true }));
  if (program === 'git') {
    if (removesWorktree(args)) return whole(operands.slice(-1));
    const [folder = '.', command, ...rest] = args[0] === '-C' ? args.slice(1) : ['.', ...args];
    const cleansIgnored = command === 'clean' && rest.some((word) => /^-[a-z]*x/i.test(word));
    return cleansIgnored ? whole([folder]) : [];
  }
  if (!READ_OR_MOVE.has(program) || NAME_ONLY.has(program)) return [];
  if (COPIERS.has(program)) return whole(args.includes('-t') ? operands.slice(1) : operands.slice(0, -1));
  if (RECURSIVE.has(program) || (program === 'grep' && args.some((word) => /^--?[a-z]*r/i.test(word))))
    return whole(operands);
  // curl sends the file that follows an `@`.
  return operands.map((word) => ({
    path: program === 'curl' ? word.replace(/^[^/]*@/, '') : word,
    isRecursive: false,
  }));
}

/** The name of the file that a command runs from a place which is known only at run time, if it runs one. */
function computedBy([program = '', ...args]: string[]): string[] {
  const name = lastName(program);
  if (name === 'eval' || (name === 'xargs' && args.some((word) => INTERPRETER.test(word)))) return [ANY_FILE];
  const isInterpreter = INTERPRETER.test(name) && args[0] !== '-';
  const code = isInterpreter ? args.find((word) => !word.startsWith('-')) : program;
  // JavaScript is read as shell source too, and its template strings look like programs that start with a brace.
  if (!code?.startsWith('$') || (!isInterpreter && code.startsWith('${'))) return [];
  const [, file] = /\/([\w.-]+)$/.exec(code) ?? [];
  return file ? [file] : isInterpreter ? [ANY_FILE] : [];
}

function lastName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether git is told to remove a work tree, which runs none of its files. */
function removesWorktree(args: string[]): boolean {
  const [command, action] = args[0] === '-C' ? args.slice(2) : args;
  return command === 'worktree' && (action === 'remove' || action === 'prune');
}
