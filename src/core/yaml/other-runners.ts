import { suggest } from '../text/words.ts';

/** What other workflow runners call our keys. */
const OUR_KEYS = new Map([
  ['if', 'when'],
  ['command', 'run'],
  ['script', 'run'],
  ['with', 'inputs'],
  ['params', 'inputs'],
  ['jobs', 'steps'],
  ['cron', 'schedule'],
  ['retries', 'retry'],
  ['continue-on-error', 'on_error'],
  ['timeout-minutes', 'timeout'],
  ['working-directory', 'workdir'],
  ['cwd', 'workdir'],
  ['dir', 'workdir'],
]);

/**
 * Keys of other runners that have no equivalent here. Each hint applies only in a map that accepts the key named by
 * `beside`.
 */
const KEY_ADVICE: [theirs: RegExp, beside: string, advice: string][] = [
  [/^name$/, 'id', 'Use "id" for a name that expressions read, or "description" for words.'],
  [/^name$/, 'finally', 'A workflow is named by its folder. Use "description" for words.'],
  [/^(schedule|cron)$/, 'poll', 'Write schedule: "0 7 * * *" at the top of the file, beside "on".'],
  [/^(push|pull_request|issues)$/, 'poll', 'Write webhook: github, and choose the deliveries with "when".'],
  [/^workflow_dispatch$/, 'poll', 'Leave it out: every workflow can be run by hand, or through the API.'],
  [/^workflow_run$/, 'poll', 'Write after: WORKFLOW.'],
  [/^timezone$/, 'schedule', 'Write schedule: { cron: "0 7 * * *", timezone: Europe/London }.'],
  [
    /^(env|secrets)$/,
    'finally',
    'Give it to each step that needs it. An anchor under a key such as "x-env" shares one.',
  ],
  [
    /^(needs|depends|depends_on)$/,
    'when',
    'Leave it out: steps run in order. A group with "parallel" runs side by side.',
  ],
  [/^uses$/, 'run', 'There are no actions. Give a command as "run", or another workflow\'s name as "workflow".'],
  [/^shell$/, 'run', 'Commands run under bash. Start any other program from there, such as run: python3 job.py.'],
  [/^(strategy|matrix)$/, 'when', 'Put the step in a group with "for_each", and read "item".'],
  [
    /^outputs?$/,
    'run',
    'Print the value, and read steps.ID.text or steps.ID.json. "sets" makes variables of its JSON.',
  ],
  [/^required$/, 'default', 'Leave it out: an input with no default is required.'],
];

/** Hints for expressions written as for another runner, chosen by the error that CEL gives for them. */
const EXPRESSION_ADVICE: [RegExp, string][] = [
  [/unknown variable: secrets\b/, 'Name the secret under "secrets:", and read it from the environment.'],
  [/unknown variable: env\b/, 'An expression cannot read the environment. Use an input, or read it in the command.'],
  [/unknown variable: matrix\b/, 'In a group with "for_each", read "item".'],
  [/unknown variable: (github|job|runner)\b/, 'Read run.id, run.workflow, run.trigger or run.started_at.'],
  [
    /overload for '(always|success|failure|cancelled)\(\)/,
    'Steps under "finally" run however the run ends, and can test run.status == \'failed\'.',
  ],
  [/overload for '(contains|startsWith|endsWith)\(/, "Call it on the text, such as inputs.name.contains('a')."],
  [/unexpected character: '?[‘’“”]/, 'Retype the curly quotes as straight ones.'],
];

/** The hint for an unknown key. */
export function suggestKey(unknown: string, known: string[]): string {
  const [, , advice] = KEY_ADVICE.find(([theirs, beside]) => theirs.test(unknown) && known.includes(beside)) ?? [];
  return advice ?? suggest(known.find((ours) => ours === OUR_KEYS.get(unknown)) ?? unknown, known);
}

/** The hint for an expression that CEL refuses with this message. */
export function suggestExpression(message: string): string {
  const [, advice] = EXPRESSION_ADVICE.find(([habit]) => habit.test(message)) ?? [];
  if (advice) return advice;
  const unknown = /^unknown variable: (\w+)/.exec(message)?.[1];
  return unknown
    ? `Start from inputs, vars, steps or run. If you mean the text itself, write "'${unknown}'".`
    : "Expressions are CEL, with ==, &&, || and !, such as steps.fetch.status == 'succeeded' && size(vars.items) > 0.";
}
