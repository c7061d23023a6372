import { expect } from 'vitest';
import { parse } from 'yaml';
import { project, type TestProject } from '../../support/project.ts';

export const is = (variable, value, operator = '==') => ({ type: 'simple', variable, operator, value });
export const use = (id, technique: unknown = id, rest = {}) => ({ kind: 'technique', id, technique, ...rest });
export const act = (id, ...actions) => ({ kind: 'action', id, actions });
export const say = (id, message = id) => act(id, { action: 'message', message });
export const gate = (id, options, rest = {}) => ({
  kind: 'checkpoint',
  id,
  message: `${id}?`,
  options: options.map((option) => (typeof option === 'string' ? { id: option, label: option } : option)),
  ...rest,
});
export const soft = (defaultOption) => ({ blocking: false, defaultOption, autoAdvanceMs: 30_000 });

const technique = (does, inputs = [], outputs = []) =>
  [
    `---\nversion: 1\n---\n\n## Capability\n\n${does}`,
    '## Inputs',
    ...inputs.map((name) => `### ${name}\n\nGiven.`),
    '## Outputs',
    ...outputs.map((name) => `### ${name}\n\nMade.`),
  ].join('\n\n');

/** A source folder with a workflow that uses most of the format, and the library that it draws on. */
export const LETTER = {
  'meta/techniques/files/save.md': technique('Save {content} as {filename}.', ['content', 'filename'], ['saved']),
  'letter/resources/tone.md': 'Be brief.\n',
  'letter/techniques/TECHNIQUE.md': '## Rules\n\nWrite in English.\n',
  'letter/techniques/write/draft.md': technique(
    'Draft it in our [tone](../../resources/tone.md). Keep ${{ braces }}.',
    ['topic'],
    ['text', 'readers'],
  ),
  'letter/workflow.yaml': {
    id: 'letter',
    title: 'Letter',
    rules: { activity: [{ ref: 'manners' }, 'When headless, soft checkpoints auto-resolve without AskQuestion.'] },
    fragments: {
      rules: { manners: ['Be polite.'] },
      checkpoints: {
        paper: {
          message: 'Which paper?',
          ...soft('plain'),
          options: ['plain', 'laid'].map((id) => ({ id, label: id, effect: { setVariable: { paper: id } } })),
        },
      },
    },
    variables: [
      { name: 'topic', type: 'string', required: true },
      { name: 'paper', type: 'string' },
      { name: 'is_urgent', type: 'boolean', defaultValue: false },
    ],
    initialActivity: 'write',
  },
  'letter/activities/01-write.yaml': {
    id: 'write',
    steps: [
      use('draft'),
      use('save', {
        name: 'files::save',
        inputs: { content: 'text', filename: '{topic}.md' },
        outputs: { saved: 'letter_path' },
      }),
      gate('draft-confirmed', ['confirmed', 'revise', 'cancel'], soft('confirmed')),
      act('judge', { action: 'set', target: 'is_urgent', description: 'True if it cannot wait.' }),
    ],
    transitions: [
      { to: 'post', condition: is('is_urgent', true) },
      { to: '__terminal__', isDefault: true },
    ],
    outcome: ['The user approved the draft'],
  },
  'letter/activities/02-post.yaml': {
    id: 'post',
    steps: [
      { kind: 'checkpoint', id: 'paper', ref: 'paper' },
      {
        kind: 'loop',
        id: 'each',
        loopType: 'forEach',
        over: 'readers',
        variable: 'reader',
        steps: [{ ...say('send', '{letter_path} to {reader.name} on {paper}'), when: "reader.name != 'nobody'" }],
      },
    ],
  },
};

/** A workflow named `w`, from its activities and any other keys. */
export function single(activities, keys = {}) {
  return {
    'w/workflow.yaml': { id: 'w', ...keys },
    'w/techniques/work.md': technique('Work.', [], ['done']),
    ...Object.fromEntries(
      activities.map((activity, index) => [`w/activities/0${index}-${activity.id}.yaml`, activity]),
    ),
  };
}

/** A scripted agent. It replies with a value for each field of the schema that it is shown, from `values` if that has one. */
export function scriptedAgent(values = {}) {
  const script = `
    const prompt = require('fs').readFileSync(0, 'utf8');
    require('fs').writeFileSync(process.env.STEP_OUTPUT_DIR + '/prompt.txt', prompt);
    const { properties = {}, required = [] } = JSON.parse(/fits this JSON Schema: (.*)/.exec(prompt)?.[1] ?? '{}');
    const values = ${JSON.stringify({ passed: true, ...values })};
    const empty = { boolean: false, number: 0, string: '', array: [], object: {} };
    const fields = Object.keys(properties).filter((name) => name in values || required.includes(name));
    console.log(JSON.stringify(Object.fromEntries(fields.map((name) => [name, values[name] ?? empty[properties[name].type] ?? null]))));`;
  return {
    'agent.cjs': `#!${process.execPath}\n${script}`,
    'countersign.yaml': { sandbox: 'off', agents: { default: { command: './agent.cjs' } } },
  };
}

/** A project with these files in a source folder beside it. */
export function withSource(source, files = {}) {
  return project(files).write(
    Object.fromEntries(Object.entries(source).map(([path, content]) => [`../theirs/${path}`, content])),
  );
}

export const importing = (p: TestProject, ...args: string[]) =>
  p.cli('import', 'workflow-server', '../theirs', ...args, '--json');
export const definition = (p: TestProject, name: string) => parse(p.read('workflows', name, 'workflow.yaml'));
export const open = (run) => run.decisions.find(({ status }) => status === 'open');
export const ran = (run) => run.steps.filter(({ status }) => status === 'succeeded').map(({ id }) => id);

/** Answers the run's open decision as a person, and gives the run as it then stands. */
export async function answer(p: TestProject, run, option: string, note = 'As noted.') {
  const { id } = open(run);
  await p.cli('show', id);
  const { code, stderr } = await p.cli('answer', id, option, '--note', note);
  if (code !== 0) throw new Error(stderr);
  return p.json('show', run.id);
}

/** Imports a source, and runs its last workflow with a scripted agent. */
export async function started(source, values = {}, ...inputs: string[]) {
  const p = withSource(source, scriptedAgent(values));
  const { code, json } = await importing(p);
  expect(code, JSON.stringify(json)).toBe(0);
  const [{ notes }] = json.workflows.slice(-1);
  return { p, notes, run: await p.json('run', json.workflows.at(-1).name, '--no-wait', ...inputs) };
}
