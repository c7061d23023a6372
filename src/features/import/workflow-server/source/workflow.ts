import { posix } from 'node:path';
import { isObject } from '../../../../core/json/json.ts';
import { suggest } from '../../../../core/text/words.ts';
import type { Notes } from '../model/notes.ts';
import { type Activity, flatten, optionsIn, type SourceWorkflow, TERMINAL } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { unfoldFans } from './fans.ts';
import type { SourceFolder } from './folder.ts';
import { readId } from './ids.ts';
import { readExits, readRoutes } from './routes.ts';
import { readGuides, readRules, sentence } from './rules.ts';
import { missing, type Scope } from './scope.ts';
import { readSteps } from './steps.ts';
import { withTriggers } from './triggers.ts';
import { readVariable } from './variable.ts';

const WORKFLOW_KEYS =
  '$schema id version title description author tags rules fragments techniques variables initialActivity activities activitiesDir graph';
const VARIABLE_KEYS = 'name type description defaultValue required values';
const ACTIVITY_KEYS =
  '$schema id version name description required techniques rules variables steps decisions transitions exits triggers outcome';

/** Reads a workflow and everything that it refers to. `notes` may contain errors even if this returns. */
export function readWorkflow(folder: SourceFolder, name: string, notes: Notes): SourceWorkflow {
  const at = { file: folder.workflowFile(name) ?? name, line: 1 };
  const root = folder.yaml(at.file, at).allowKeys(WORKFLOW_KEYS, notes);
  for (const file of folder.shadowedBy(name))
    notes.add('same-name', { file, line: 1 }, `This is also named "${name}". Rename it to import it too.`);
  root.get('fragments').allowKeys('rules checkpoints', notes);
  const scope = { folder, notes, owners: [name], read: { steps: 0, routines: 0 } };
  const guides = readGuides(root.get('techniques'), scope);
  const entries = activityEntries(root, posix.dirname(at.file), scope);
  const read = entries.flatMap((entry) => notes.attempt(() => readActivity(entry, root, guides, scope)) ?? []);
  const declared = [
    ...[root.get('variables'), ...entries.map((entry) => entry.get('variables').get('writes'))]
      .flatMap((list) => list.items())
      .filter(({ value }) => typeof value !== 'string')
      .map((entry) => readVariable(entry.allowKeys(VARIABLE_KEYS, notes), 'name')),
    ...flatten(read.flatMap(({ steps }) => steps)).flatMap((step) => (step.kind === 'routine' ? step.outputs : [])),
  ];
  const activities = notes.hasErrors ? read : connect(root, read, notes);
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
        const otherHome = folder.homes.get(first);
        const inOtherHome = otherHome
          ? [`${otherHome}/activities/${rest.join('/')}`, `${otherHome}/${rest.join('/')}`]
          : [];
        const file = folder.find(
          posix.isAbsolute(given) ? [given] : [...inOtherHome, `${own}/${given}`, `${home}/${given}`],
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
  const given = entry.allowKeys(ACTIVITY_KEYS, notes).get('id');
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

/** Expands the fans, checks every route, and puts the initial activity first. */
function connect(root: Entry, read: Activity[], notes: Notes): Activity[] {
  const ids = read.map(({ id }) => id);
  const unknown = (id: string): string => `There is no activity "${id}". ${suggest(id, ids)}`;
  for (const [index, { id, at }] of read.entries())
    if (ids.indexOf(id) < index) notes.add('invalid-source', at, `Another activity has the id "${id}". Rename one.`);
  const given = root.get('initialActivity').given;
  const initial = given ? readId(given, notes) : ids[0];
  if (initial === undefined || ids.length === 0) throw root.invalid('The workflow has no activities.');
  if (given && !ids.includes(initial)) throw given.invalid(unknown(initial));

  const activities = unfoldFans(root.get('graph'), initial, read, notes);
  const known = new Set([TERMINAL, ...activities.map(({ id }) => id)]);
  for (const activity of activities) {
    const chosen = optionsIn(activity).flatMap(({ skips, route, at }) =>
      [...skips, route?.to ?? TERMINAL].map((to) => ({ to, at })),
    );
    for (const { to, at } of [...activity.routes, ...chosen])
      if (!known.has(to)) notes.add('missing-reference', at, unknown(to));
  }
  return activities.toSorted((a, b) => Number(b.id === initial) - Number(a.id === initial));
}
