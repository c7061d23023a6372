import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { definition, gate, importing, LETTER, single, use, withSource } from './support.ts';

const errorsOf = async (p) => (await p.json('validate')).filter(({ severity }) => severity === 'error');

test('an import into an empty folder validates, and says what to do next', async () => {
  const p = withSource(LETTER);
  const { code, stdout } = await p.cli('import', 'workflow-server', '../theirs');
  expect(code).toBe(0);
  expect(stdout).toMatch(/letter\/activities\/01-write.yaml:\d+ +gate-hardened +"draft-confirmed"/);
  expect(stdout).toMatch(/Name your agent in countersign.yaml[\s\S]*run letter -i request=TEXT -i topic=TEXT/);
  expect(readdirSync(p.path('workflows'))).toEqual(['letter']);
  expect(await errorsOf(p)).toEqual([]);
});

test.each([
  ['no agent', '# Ours.\nsandbox: off\n'],
  ['only comments', '# Ours.\n'],
  ['a blank agents key', '# Ours.\nagents:\n'],
  ['an agent of another name', '# Ours.\nagents: { mine: { command: cat } }\n'],
])('settings with %s keep what they say, and validate', async (_, settings) => {
  const p = withSource(LETTER, { 'countersign.yaml': settings });
  expect((await importing(p)).json.agent_added).toBe(!settings.includes('mine'));
  expect(p.read('countersign.yaml')).toContain('# Ours.');
  expect(await errorsOf(p)).toEqual([]);
});

test('each note names the line that it is about', async () => {
  const p = withSource({ ...LETTER, 'letter/workflow.yaml': { ...LETTER['letter/workflow.yaml'], colour: 'red' } });
  const [{ notes }] = (await importing(p)).json.workflows;
  const lines = Object.fromEntries(
    notes.map(({ rule, file, line }) => [rule, p.read('../theirs', file).split('\n')[line - 1].trim()]),
  );
  expect(lines).toMatchObject({
    'unknown-key': 'colour: red',
    'way-back': '- id: revise',
    'option-stops': '- id: cancel',
    'left-to-agent': '- action: set',
    'consent-linked': '- The user approved the draft',
    'headless-rule': expect.stringContaining('When headless'),
  });
});

test('only --force overwrites, and it keeps the files that it did not make', async () => {
  const p = withSource(LETTER, { 'workflows/letter/workflow.yaml': 'mine', 'workflows/letter/notes/own.md': 'kept' });
  expect(await importing(p)).toMatchObject({ code: 5, json: { workflows: [{ status: 'exists' }] } });
  expect(p.read('workflows/letter/workflow.yaml')).toBe('mine');
  const folder = statSync(p.path('workflows/letter')).ino;
  expect((await importing(p, '--force')).code).toBe(0);
  // A step that is at work in the folder would lose its working directory with it.
  expect(statSync(p.path('workflows/letter')).ino).toBe(folder);
  expect(definition(p, 'letter').description).toBe('Letter');
  expect(p.read('workflows/letter/notes/own.md')).toBe('kept');
});

test('not even --force writes over the source', async () => {
  const p = withSource(
    {},
    Object.fromEntries(Object.entries(LETTER).map(([path, content]) => [`workflows/${path}`, content])),
  );
  expect((await p.cli('import', 'workflow-server', 'workflows', '--force')).code).toBe(2);
  expect(definition(p, 'letter').id).toBe('letter');
});

test.each(['workflows/letter', 'workflows/letter/techniques'])('nor does it through a link at %s', async (link) => {
  const p = withSource(LETTER);
  mkdirSync(p.path(link, '..'), { recursive: true });
  symlinkSync(p.path(link.replace('workflows', '../theirs')), p.path(link));
  expect((await importing(p, '--force')).json.workflows[0].status).toBe('failed');
  expect(p.read('../theirs/letter/techniques/write/draft.md')).toBe(LETTER['letter/techniques/write/draft.md']);
});

test('a large resource is copied, and a second workflow of one name is reported', async () => {
  const p = withSource({
    ...LETTER,
    'letter/resources/crest.png': Buffer.alloc(3_000_000),
    'old/letter/workflow.yaml': LETTER['letter/workflow.yaml'],
  });
  const [{ notes }] = (await importing(p)).json.workflows;
  expect(statSync(p.path('workflows/letter/resources/crest.png')).size).toBe(3_000_000);
  expect(notes).toContainEqual(expect.objectContaining({ rule: 'same-name', file: 'old/letter/workflow.yaml' }));
});

test.each([
  ['missing-reference', single([{ id: 'a', steps: [use('nowhere')] }])],
  ['missing-reference', single([{ id: 'a', transitions: [{ to: 'nowhere' }] }])],
  ['missing-reference', single([{ id: 'a', triggers: [{ workflow: 'nowhere' }] }])],
  ['invalid-source', single([{ id: 'a', steps: [{ kind: 'dance', id: 'x' }] }])],
  ['invalid-source', single([{ id: 'a', steps: [gate('x', [])] }])],
  ['invalid-source', { ...single([]), 'w/activities/01.yaml': 'id: [' }],
  ['invalid-source', { ...single([{ id: 'a', steps: [use('work')] }]), 'w/techniques/work.md': '' }],
  ['outside-source', single([{ id: 'a' }], { activities: ['../../../outside.yaml'] })],
  ['outside-source', single([{ id: 'a', steps: [use('x', '..::..::..::outside')] }])],
])('%s: nothing is written for that workflow, and the others are imported (%#)', async (rule, source) => {
  const p = withSource({ ...LETTER, ...source }, { '../outside.yaml': 'id: outside', '../outside.md': 'Outside.' });
  const { code, json } = await importing(p);
  expect(code).toBe(2);
  expect(json.workflows[1].notes).toContainEqual(
    expect.objectContaining({ kind: 'error', rule, file: expect.stringMatching(/^w\//) }),
  );
  expect(readdirSync(p.path('workflows'))).toEqual(['letter']);
});

test('a symlink out of the source is refused, and a link in prose is not followed', async () => {
  const p = withSource(
    { ...LETTER, ...single([{ id: 'a' }]), 'letter/resources/tone.md': '[x](../../../outside.md)' },
    { '../outside.md': 'Outside.' },
  );
  symlinkSync(p.path('../outside.md'), p.path('../theirs/w/techniques/linked.md'));
  const [letter, w] = (await importing(p)).json.workflows;
  expect(w).toMatchObject({ status: 'failed', notes: [{ rule: 'outside-source' }] });
  expect(letter.notes).toContainEqual(
    expect.objectContaining({ rule: 'broken-link', file: 'letter/resources/tone.md' }),
  );
  expect(readdirSync(p.path('workflows'), { recursive: true }).join()).not.toContain('outside');
});

test('a technique of a workflow that is not there becomes a question', async () => {
  const p = withSource(single([{ id: 'a', steps: [use('scan', 'other/scan')] }]));
  expect((await importing(p)).json.workflows[0].notes).toMatchObject([{ rule: 'absent-technique' }]);
  expect(definition(p, 'w').steps[0].steps).toMatchObject([
    { id: 'scan', checkpoint: expect.stringContaining('other/scan') },
  ]);
});

test('files saved with a BOM and CRLF give the same workflow', async () => {
  const saved = Object.entries(LETTER).map(([path, content]) => [
    path,
    `\uFEFF${(typeof content === 'string' ? content : stringify(content)).replaceAll('\n', '\r\n')}`,
  ]);
  const [clean, windows] = [withSource(LETTER), withSource(Object.fromEntries(saved))];
  await Promise.all([importing(clean), importing(windows)]);
  for (const file of ['workflow.yaml', 'techniques/write/draft.md'])
    expect(windows.read('workflows/letter', file)).toBe(clean.read('workflows/letter', file));
});

test.each([
  [['other', '../theirs'], 'workflow-server'],
  [['workflow-server', '../nowhere'], 'is not a folder'],
  [['workflow-server', '../theirs/letter'], 'and then the name letter'],
  [['workflow-server', '../theirs', 'leter'], 'Did you mean "letter"?'],
  [['workflow-server', '../theirs', 'meta'], 'is the library'],
])('import %j is refused with the way out', async (args, hint) => {
  const p = withSource(LETTER);
  expect(await p.cli('import', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(hint) });
  expect(readdirSync(p.root)).toEqual([]);
});
