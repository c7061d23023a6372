import { isObject } from '../../../../core/json/json.ts';
import type { Sentence } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { isOrchestration } from './folder.ts';
import { findFragment, type Scope } from './scope.ts';
import { lookUp } from './techniques.ts';

/**
 * Reads a list, or a map of lists by audience. The lists are merged, because the only audience here is the agent that
 * takes a turn.
 */
function listed(entry: Entry): Entry[] {
  if (typeof entry.value === 'string') return [entry];
  return isObject(entry.value) ? entry.entries().flatMap(([, list]) => list.items()) : entry.items();
}

export function readRules(rules: Entry, scope: Scope): Sentence[] {
  return listed(rules)
    .flatMap((rule) =>
      isObject(rule.value) && 'ref' in rule.value ? listed(findFragment('rules', rule.get('ref'), scope)) : [rule],
    )
    .map(sentence);
}

/** YAML reads an unquoted sentence with a colon in it as a map. */
export function sentence(entry: Entry): Sentence {
  const text = isObject(entry.value)
    ? entry
        .entries()
        .map(([key, rest]) => `${key}: ${rest.text()}`)
        .join(' ')
    : entry.text();
  return { text: text.trim() || entry.text(), at: entry.at };
}

export function readGuides(techniques: Entry, scope: Scope): string[] {
  return listed(techniques).flatMap((entry) => {
    const name = entry.text();
    const file = lookUp(name, entry, scope);
    if (name === 'variable-binding' || (file && isOrchestration(file)))
      scope.notes.add('server-only', entry.at, `"${name}" tells an agent to do what the engine does here.`);
    else if (file) return [file];
    else
      scope.notes.add(
        'absent-technique',
        entry.at,
        `There is no technique "${name}", so no step is given it as guidance.`,
      );
    return [];
  });
}
