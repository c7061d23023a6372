import { StepError } from '../errors.ts';
import { toCel } from '../expression/cel.ts';
import { type Computed, ExpressionSyntaxError } from '../expression/expression.ts';
import { parseTemplate } from '../expression/template.ts';
import { type Json, type JsonObject, mapValues } from '../json/json.ts';
import type { Step, Workflow } from '../workflow/workflow.ts';
import { parseRemote } from './remote.ts';

type Definitions = ReadonlyMap<string, { workflow: Workflow; yaml: string }>;

const URL_WITH_LOGIN = /https?:\/\/(?:[^\s/"\\]|\\["\\])+@/gi;
/** The same in a workflow's text, where the login may have expressions in it. The second group is the rest of the URL. */
const TEMPLATE_WITH_LOGIN = /(https?:\/\/(?:[^\s/'"$]|\$(?!\{\{)|\$\{\{[^}]*\}\})+@)(\S*)/gi;
/** The name of a secret, a password that is masked already, and the fixed word that GitHub takes after a token. */
const NOT_A_PASSWORD = /^(\$\{?\w+\}?|\*\*\*|x-oauth-basic)$/;

/**
 * The passwords and tokens in the URLs that a run may check out, as far as its text and its inputs tell. The run masks
 * them like its secrets. `name` is the run's own workflow among `definitions`.
 */
export function urlPasswords(definitions: Definitions, name: string, inputs: JsonObject): string[] {
  const steps = [...definitions.values()].flatMap(({ workflow }) => [...workflow.all.values()]);
  if (!steps.some(({ kind }) => kind === 'checkout')) return [];
  const urls = JSON.stringify(knownValues(definitions, name, inputs, [])).match(URL_WITH_LOGIN) ?? [];
  const passwords = urls.flatMap((url) => {
    const { location, username, password } = parseRemote(`${url.replace(/\\(.)/g, '$1')}host`);
    const isToken = !location.includes('@');
    return [password || [], (isToken && username) || []].flat();
  });
  return [...new Set(passwords)].filter((password) => !NOT_A_PASSWORD.test(password));
}

/** The values that a URL may come from and that are known before any step runs, in a workflow and in its children. */
function knownValues(definitions: Definitions, name: string, given: JsonObject, callers: string[]): Json[] {
  const definition = definitions.get(name);
  if (!definition || callers.includes(name)) return [];
  const { workflow, yaml } = definition;
  const defaults = mapValues(workflow.inputs, (input) => input.default ?? null);
  const inputs = { ...defaults, ...given };
  const values = new Map([['inputs', toCel(inputs)]]);
  const known = (value: Computed): Json => orNull(() => value.evaluate({ values, misses: [] }));
  const vars = mapValues(workflow.vars, known);
  values.set('vars', toCel(vars));

  const ofStep = (step: Step): Json[] => {
    if (step.kind === 'checkout') return [known(step.remote)];
    if (step.kind === 'set') return Object.values(step.values).map(known);
    if (step.kind === 'group' && step.loop?.type === 'for_each') return [known(step.loop.items)];
    if (step.kind !== 'workflow') return [];
    return knownValues(definitions, step.workflow, mapValues(step.inputs, known), [...callers, name]);
  };
  // The login may be known when the rest of its URL is not, as in `https://bot:${{ inputs.token }}@host/${{ item }}`.
  const declared = new Set([...Object.keys(inputs), ...Object.keys(vars)]);
  const logins = [...yaml.matchAll(TEMPLATE_WITH_LOGIN)]
    .filter(([url]) => url.includes('${{'))
    .map(([, login = '']) => orNull(() => known(parseTemplate(login, declared))));
  return [defaults, inputs, vars, ...logins, ...[...workflow.all.values()].flatMap(ofStep)];
}

function orNull(compute: () => Json): Json {
  try {
    return compute();
  } catch (error) {
    if (error instanceof StepError || error instanceof ExpressionSyntaxError) return null;
    throw error;
  }
}
