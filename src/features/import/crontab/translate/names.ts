const MAX_LENGTH = 40;
/** Words that a name should not end with when it is cut short. */
const LOOSE_END = /(-(an?|and|at|by|every|for|from|in|of|on|or|the|to|with))+$/;
/** Programs that only start another, so that the word after them says more about the job. */
const LAUNCHERS =
  /^(env|exec|nice|ionice|nohup|time|timeout|chronic|flock|sudo|(ba|da|z)?sh|python[\d.]*|node|php|perl|ruby|run-parts)$/;
const PREPARATIONS = /^(cd|test|\[|\.|source|export|sleep|umask|set|command)$/;

/** A readable name for a job: from the comment above it, or else from the program that it runs. */
export function nameFor(comments: string[], command: string): string {
  return slug(comments[0] ?? '') || slug(programOf(command)) || 'cron-job';
}

/** The first of `name`, `name-2`, `name-3` and so on that is free. */
export function firstFree(name: string, separator: string, isFree: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name}${separator}${number}`;
    if (isFree(candidate)) return candidate;
  }
}

function programOf(command: string): string {
  for (const part of command.split(/&&|[|;(){]\s|[|;(]/)) {
    const words = part.split(/\s+/).filter((word) => word !== '' && !/^(-|\d+[smhd]?$|\w+=)|\.lock$/.test(word));
    const names = words.map((word) => word.replace(/["']/g, '').split('/').at(-1) ?? '');
    const program = names.find((name) => !LAUNCHERS.test(name));
    if (program && !PREPARATIONS.test(program)) return program.replace(/\.(sh|bash|py|[mc]?js|php|pl|rb)$/, '');
  }
  return '';
}

function slug(text: string): string {
  const plain = text
    .normalize('NFKD')
    .replace(/[\p{M}']/gu, '')
    .toLowerCase();
  const whole = (plain.match(/[a-z\d]+/g) ?? []).join('-');
  if (whole.length <= MAX_LENGTH) return whole;
  return whole
    .slice(0, MAX_LENGTH + 1)
    .replace(/-[^-]*$|.$/, '')
    .replace(LOOSE_END, '');
}
