import { posix } from 'node:path';
import { mentionsIn, type Technique } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { isOrchestration } from './folder.ts';
import { missing, placesFor, type Scope } from './scope.ts';

const CONTRACT = 'TECHNIQUE.md';
const TAKES_A_NAME = /^\W*(optional\W*)?(the )?((bag|variable) name|name of [^.]{0,40}\b(variable|flag|collection))\b/i;
const ASSIGNMENT = /\b(?:set|sets|record|emit|capture|increment)\b[^.\n{]{0,40}\{\w+\}/gi;

/** A bare name is first looked for in the group that is named after the activity. */
export function lookUp(name: string, from: Entry, scope: Scope): string | undefined {
  const candidates = placesFor(name, from, scope).flatMap(({ home, path }) =>
    [
      ...(scope.activity && !path.includes('/') ? [`${scope.activity}/${path}.md`] : []),
      `${path}.md`,
      `${path}/${CONTRACT}`,
    ].map((file) => `${home}/techniques/${file}`),
  );
  return scope.folder.find(candidates, from.at);
}

/** Only `workflow/op` and `workflow::group::op` are sure to name a workflow: `a::b` may be a misspelt group. */
export function isOfAbsentWorkflow(name: string, from: Entry, scope: Scope): boolean {
  const owner = /^([\w-]+)(\/|::[\w-]+::)/.exec(name)?.[1];
  return owner !== undefined && !scope.folder.homes.has(owner) && !lookUp(name, from, scope);
}

export function readTechnique(name: string, from: Entry, scope: Scope): Technique {
  const { folder } = scope;
  const file = lookUp(name, from, scope);
  if (!file) throw missing(`technique "${name}"`, from);
  const contracts: string[] = [];
  for (let parent = posix.dirname(file); /\/techniques(\/|$)/.test(parent); parent = posix.dirname(parent)) {
    const contract = folder.find([`${parent}/${CONTRACT}`], from.at);
    if (contract && contract !== file && !isOrchestration(contract)) contracts.unshift(contract);
  }

  const text = folder.text(file, from.at);
  if (!text.trim()) throw from.invalid(`The technique ${file} is empty.`);
  const shared = contracts.map((contract) => folder.text(contract, from.at));
  const mentions = mentionsIn(text);
  const inputs = [...shared, text].flatMap((markdown) => declarations(markdown, 'input'));
  const own = declarations(text, 'output');
  const inherited = shared
    .flatMap((contract) => declarations(contract, 'output'))
    .filter((output) => mentions.includes(output.name) && !own.some((other) => other.name === output.name))
    .map((output) => ({ ...output, isOptional: true }));
  const outputs = [...own, ...inherited];
  return {
    file,
    contracts,
    inputs: inputs.map((input) => input.name),
    outputs,
    references: inputs
      .filter((input) => TAKES_A_NAME.test(input.about) && outputs.some((output) => output.name === input.name))
      .map((input) => input.name),
    mentions,
    assigns: mentionsIn((text.match(ASSIGNMENT) ?? []).join(' ')),
  };
}

/** The `### name` entries under `## Inputs` or `## Outputs`. */
function declarations(
  markdown: string,
  section: 'input' | 'output',
): { name: string; about: string; isOptional: boolean }[] {
  const title = new RegExp(`^${section}(s|\\(s\\))?\\s*\\n`, 'i');
  const sections = markdown.replace(/^```[\s\S]*?^```/gm, '').split(/^##\s+/m);
  const entries = sections.filter((text) => title.test(text)).flatMap((text) => text.split(/^###\s+/m).slice(1));
  return entries.flatMap((entry) => {
    const [heading = '', ...lines] = entry.split('####', 1).join().split('\n');
    const name = /^`?([A-Za-z_]\w*)`?\s*$/.exec(heading)?.[1];
    const about = lines.join(' ').trim();
    return name ? [{ name, about, isOptional: /\(optional/i.test(about) }] : [];
  });
}
