import { KeyLists, keysOf, variantsOf } from './key-list.mjs';

const INTRODUCTION = `[Workflows](workflows.md) explains the format. Unless its entry says otherwise, a key takes text, a boolean is false by default,
and a path in a step or a trigger starts at the workflow's folder. A duration is written like \`30s\`, \`8h\` or \`7d\`. The text
in a template may contain \`\${{ }}\`.`;

/** Returns the page's Markdown blocks, given the editor schemas by file name. */
export function keysPage(schemas) {
  const lists = new KeyLists();
  const workflow = schemas['workflow.schema.json'];
  const triggerKeys = keysOf(workflow).filter(({ name }) => ['schedule', 'on'].includes(name));
  const otherKeys = keysOf(workflow).filter(({ name }) => !['schedule', 'on'].includes(name));
  const file = (heading, path, keys) => [`## ${heading}`, `In \`${path}\`:`, lists.list(keys)];
  return [
    '# Keys',
    INTRODUCTION,
    ...file('Workflow', 'workflows/NAME/workflow.yaml', otherKeys),
    ...stepSections(Object.values(workflow.definitions).flatMap(variantsOf), lists),
    ...file('Triggers', 'workflow.yaml', triggerKeys),
    ...file('Settings', 'countersign.yaml', keysOf(schemas['countersign.schema.json'])),
    ...file('Upgrades', 'upgrades/*.yaml', keysOf(schemas['upgrade.schema.json'])),
    ...file('Tests', 'workflows/NAME/tests/*.yaml', keysOf(schemas['test.schema.json'])),
  ];
}

function stepSections(stepSchemas, lists) {
  // The first key of each schema is the one that picks the step's kind.
  const kinds = new Map(stepSchemas.map(keysOf).map((keys) => [keys[0].name, keys]));
  const sharedBy = (names) =>
    kinds.get(names[0]).filter((key) => names.every((name) => includes(kinds.get(name), key)));
  const without = (keys, others) => keys.filter((key) => !includes(others, key));
  const ofAll = sharedBy([...kinds.keys()]);
  const ofTasks = sharedBy(['run', 'prompt']);
  const ofAgents = [kinds.get('prompt_file')[0], ...without(kinds.get('prompt'), ofTasks)];
  const others = [...kinds].filter(([name]) => !['run', 'prompt', 'prompt_file'].includes(name));
  const sections = [
    ['Every step', ofAll],
    ['Scripts and agents', without(ofTasks, ofAll)],
    ['`run`', without(kinds.get('run'), ofTasks)],
    ['`prompt` and `prompt_file`', ofAgents],
    ...others.map(([name, keys]) => [name === 'steps' ? 'Groups and loops' : `\`${name}\``, without(keys, ofAll)]),
  ];
  // The only key that a step requires is the one that picks its kind, so none is marked as required.
  return [
    '## Steps',

    ...sections.flatMap(([heading, keys]) => [
      `### ${heading}`,
      lists.list(keys.map((key) => ({ ...key, required: false }))),
    ]),
  ];
}

function includes(keys, { identity }) {
  return keys.some((key) => key.identity === identity);
}
