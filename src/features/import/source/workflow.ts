import { posix } from 'node:path';
import { isObject } from '../../../core/json.ts';
import { suggest } from '../../../core/words.ts';
import { type Notes, type Origin, Untranslatable } from '../notes.ts';
import type { Entry } from './entry.ts';
import { isOrchestration, type SourceFolder } from './folder.ts';
import { readId, readName } from './ids.ts';
import {
  type Activity,
  flatten,
  type Sentence,
  type SourceWorkflow,
  type Step,
  TERMINAL,
  type Variable,
} from './model.ts';
import { readExits, readRoutes } from './routes.ts';
import { findFragment, missing, type Scope } from './scope.ts';
import { readSteps, readTriggers } from './steps.ts';
import { findTechnique } from './techniques.ts';

const WORKFLOW_KEYS =
  '$schema id version title description author tags rules fragments techniques variables initialActivity activities activitiesDir graph';
const ACTIVITY_KEYS =
  '$schema id version name description required techniques rules variables steps decisions transitions exits triggers outcome';

/** Reads a workflow with all that it refers to. Where it gives a result, the notes may still hold errors. */
export function readWorkflow(folder: SourceFolder, name: string, notes: Notes): SourceWorkflow {
  const at = { file: folder.workflowFile(name) ?? name, line: 1 };
  const root = folder.yaml(at.file, at).knows(WORKFLOW_KEYS, notes);
  root.get('fragments').knows('rules checkpoints', notes);
  const scope = { folder, notes, owners: [name] };
  const guides = readGuides(root.get('techniques'), scope);
  const entries = activityEntries(root, posix.dirname(at.file), scope);
  const activities = entries.flatMap((entry) => notes.attempt(() => readActivity(entry, root, guides, scope)) ?? []);
  const declared = [root.get('variables'), ...entries.map((entry) => entry.get('variables').get('writes'))]
    .flatMap((list) => list.items())
    .filter(({ value }) => typeof value !== 'string')
    .map((entry) => readVariable(entry, notes));

  if (!notes.hasErrors) startFrom(root, activities, notes);
  const tags = root
    .get('tags')
    .items()
    .map((tag) => tag.text());
  const credits = ['title', 'version', 'author'].flatMap((key) =>
    root.prose(key) ? [`${key}: ${root.prose(key)}`] : [],
  );
  return {
    name,
    description: root.prose('description', 'title'),
    credits: tags.length > 0 ? [...credits, `tags: ${tags.join(', ')}`] : credits,
    variables: declared.filter(
      (variable, index) => declared.findIndex((other) => other.name === variable.name) === index,
    ),
    rules: readRules(root.get('rules'), scope),
    activities,
    at,
  };
}

/** The activities that a workflow lists, which may be another's, and then the rest of its own. */
function activityEntries(root: Entry, home: string, { folder, notes }: Scope): Entry[] {
  const own = posix.join(home, root.prose('activitiesDir') ?? 'activities');
  const listed = root
    .get('activities')
    .items()
    .map((entry) =>
      notes.attempt(() => {
        if (isObject(entry.value)) return entry;
        const given = entry.text();
        const [first = '', ...rest] = given.split('/');
        const lender = folder.homes.get(first);
        const borrowed = lender ? [`${lender}/activities/${rest.join('/')}`, `${lender}/${rest.join('/')}`] : [];
        const file = folder.find(
          posix.isAbsolute(given) ? [given] : [...borrowed, `${own}/${given}`, `${home}/${given}`],
          entry.at,
        );
        if (!file) throw missing(`activity file "${given}"`, entry);
        return folder.yaml(file, entry.at);
      }),
    );
  const files = folder.list(own, root.at).filter((file) => /\.ya?ml$/.test(file) && posix.dirname(file) === own);
  const found = files.map((file) => notes.attempt(() => folder.yaml(file, { file, line: 1 })));
  return [...new Set([...listed, ...found])].filter((entry) => entry !== undefined);
}

function readActivity(entry: Entry, root: Entry, guides: string[], outer: Scope): Activity {
  const { folder, notes } = outer;
  const given = entry.knows(ACTIVITY_KEYS, notes).get('id');
  const id = readId(given, notes);
  const scope = {
    ...outer,
    owners: [folder.ownerOf(entry.at.file) ?? '', ...outer.owners],
    activity: id,
    exits: readExits(entry, root.get('graph').get(given.text()), notes),
  };
  const outcomes = entry.get('outcome');
  return {
    id,
    description: entry.prose('description', 'name'),
    rules: readRules(entry.get('rules'), scope),
    guides: [...new Set([...guides, ...readGuides(entry.get('techniques'), scope)])],
    steps: withTriggers(readSteps(entry.get('steps'), scope), entry, scope),
    routes: readRoutes(entry, scope),
    outcomes: (typeof outcomes.value === 'string' ? [outcomes] : outcomes.items()).map(sentence),
    at: given.at,
  };
}

/** A trigger runs where a step starts its workflow, or else in the loop whose item it passes, or else last. */
function withTriggers(steps: Step[], activity: Entry, scope: Scope): Step[] {
  const starters = flatten(steps).filter((step) => step.kind === 'trigger');
  const unplaced = readTriggers(activity, scope).filter(({ workflow, passes }) => {
    const own = starters.filter((step) => step.workflow === workflow);
    for (const step of own) step.passes.push(...passes);
    return own.length === 0;
  });
  const last = unplaced.filter((trigger) => {
    const loops = flatten(steps).filter((step) => step.kind === 'loop');
    const loop =
      loops.find(({ repeat }) => repeat.type === 'forEach' && trigger.passes.includes(repeat.variable ?? '')) ??
      (/\b(each|every|per)\b/i.test(trigger.description ?? '') ? loops[0] : undefined);
    loop?.steps.push(trigger);
    return !loop;
  });
  return [...steps, ...last];
}

/** Checks every route, and puts the initial activity first. */
function startFrom(root: Entry, activities: Activity[], notes: Notes): void {
  const ids = activities.map(({ id }) => id);
  const check = (to: string, at: Origin): void => {
    if (to !== TERMINAL && !ids.includes(to))
      notes.add('missing-reference', at, `There is no activity "${to}". ${suggest(to, ids)}`);
  };
  for (const [index, { id, at, routes, steps }] of activities.entries()) {
    if (ids.indexOf(id) < index) notes.add('invalid-source', at, `Another activity has the id "${id}". Rename one.`);
    for (const route of routes) check(route.to, route.at);
    for (const option of flatten(steps).flatMap((step) => (step.kind === 'checkpoint' ? step.options : []))) {
      for (const to of [...option.skips, option.route?.to ?? TERMINAL]) check(to, option.at);
    }
  }
  if (ids.length === 0) throw new Untranslatable('invalid-source', root.at, 'The workflow has no activities.');
  const initial = root.get('initialActivity').given;
  if (!initial) return;
  const id = readId(initial, notes);
  if (!ids.includes(id)) throw initial.invalid(`There is no activity "${id}". ${suggest(id, ids)}`);
  activities.unshift(...activities.splice(ids.indexOf(id), 1));
}

function readVariable(entry: Entry, notes: Notes): Variable {
  entry.knows('name type description defaultValue required values', notes);
  return {
    name: readName(entry.get('name').text(), entry),
    type: entry.get('type').oneOf(['string', 'number', 'boolean', 'array', 'object']),
    description: entry.prose('description'),
    initial: entry.get('defaultValue').value,
    values: entry
      .get('values')
      .items()
      .map(({ value }) => value ?? null),
    isRequired: entry.get('required').flag(),
    at: entry.at,
  };
}

/** A list, or lists by audience. One engine drives here, so every audience is the agent that takes a turn. */
function listed(entry: Entry): Entry[] {
  if (typeof entry.value === 'string') return [entry];
  return isObject(entry.value) ? entry.entries().flatMap(([, list]) => list.items()) : entry.items();
}

function readRules(rules: Entry, scope: Scope): Sentence[] {
  return listed(rules)
    .flatMap((rule) =>
      isObject(rule.value) && 'ref' in rule.value ? listed(findFragment('rules', rule.get('ref'), scope)) : [rule],
    )
    .map(sentence);
}

/** YAML reads an unquoted sentence with a colon in it as a map. */
function sentence(entry: Entry): Sentence {
  const text = isObject(entry.value)
    ? entry
        .entries()
        .map(([key, rest]) => `${key}: ${rest.text()}`)
        .join(' ')
    : entry.text();
  return { text: text.trim() || entry.text(), at: entry.at };
}

function readGuides(techniques: Entry, scope: Scope): string[] {
  return listed(techniques).flatMap((entry) => {
    // Nearly every workflow names this one, and can do without the library if it needs nothing else of it.
    const file = entry.text() === 'variable-binding' ? undefined : findTechnique(entry.text(), entry, scope);
    if (file && !isOrchestration(file)) return [file];
    scope.notes.add('server-only', entry.at, `"${entry.text()}" tells an agent to do what the engine does here.`);
    return [];
  });
}
