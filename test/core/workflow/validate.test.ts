import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { placed, problemsIn } from './support.ts';

const BROKEN = `descripton: Many mistakes
inputs:
  size: { type: number, default: big }
steps:
  - id: fetch
    run: echo \${{ inputs.size }}
    timeout: soon
    retyr: 3
  - id: fetch
    when: steps.fecth.status == 'succeeded'
    run: echo
    expect: { json: { type: lisst } }
  - id: ask
    checkpoint: Go on with \${{ inputs.sise }}?
    options:
      - { id: again, then: { goto: nowhere } }
  - { id: child, workflow: absent }
  - { id: both, run: echo, goto: ask }
  - set: { n: 1 + }
`;

test('every problem is reported at once, with its place and its way out, and nothing runs', async () => {
  const p = workflow(BROKEN);

  const { code, json: problems } = await p.cli('validate', '--json');

  expect(code).toBe(2);
  expect(problems.map(placed)).toEqual([
    '1:1 unknown-key',
    '3:34 wrong-type',
    '6:10 template-in-run',
    '7:14 wrong-value',
    '8:5 unknown-key',
    '9:9 duplicate-id',
    '10:11 unknown-step',
    '12:21 json-schema',
    '14:17 unknown-name',
    '16:36 unknown-step',
    '17:28 unknown-workflow',
    '18:28 step-kind',
    '19:15 expression',
  ]);
  for (const problem of problems) {
    expect(problem).toMatchObject({ file: 'workflows/main/workflow.yaml', severity: 'error' });
    expect(problem.message).toMatch(/^.+\n.+$/);
  }
  const refused = await p.cli('run', 'main');
  expect(refused.code).toBe(2);
  expect(refused.stderr).toContain(
    'workflows/main/workflow.yaml:8:5  error  unknown-key\n  "retyr" is not a key here.\n  Did you mean "retry"?',
  );
  expect(p.exists('.countersign')).toBe(false);
});

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for([
  ['a BOM', (text) => `\uFEFF${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['UTF-16LE and CRLF', (text) => utf16(text.replaceAll('\n', '\r\n'))],
  ['UTF-16BE', (text) => utf16(text).swap16()],
])('a file saved with %s has the same problems in the same places', async ([, save]) => {
  expect(await problemsIn(workflow(save(BROKEN)))).toEqual(await problemsIn(workflow(BROKEN)));
});

test('a project saved on Windows runs as a clean one does', async () => {
  const save = (text) => utf16(text.replaceAll('\n', '\r\n'));
  const p = workflow(
    save(`steps:
  - run: |
      echo "café" >> "$STATE_DIR/marks"
      echo "\${#TOKEN}" >> "$STATE_DIR/marks"
    secrets: [TOKEN]
  - { id: turn, prompt_file: prompt.md }
outputs: { said: "steps.turn.text.split('\\\\n')[0]" }
`),
    {
      'workflows/main/prompt.md': save('Größe ${{ run.workflow }}\n'),
      'countersign.yaml': save('sandbox: off\nagents:\n  default: { command: cat }\n'),
      '.env': save('TOKEN=12345678\n'),
    },
  ).withDefaultChannels();

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', outputs: { said: 'Größe main' } });
  expect(p.marks()).toEqual(['café', '8']);
});

test.for([
  ['a tab', 'steps:\n\t- run: echo\n', '2:1 syntax', 'Indent with spaces'],
  ['a colon in a command', 'steps:\n  - run: echo a: b\n', '2:10 syntax', 'in quotes'],
  ['an unquoted "!"', 'steps:\n  - run: echo\n    when: !vars.done\n', '3:11 syntax', 'starts with "!"'],
  ['a forgotten dash', 'steps:\n  - run: a\n    run: b\n', '3:5 duplicate-key', 'new list item'],
  ['a second document', 'steps: [{ run: a }]\n---\nsteps: []\n', '2:1 syntax', 'Keep one'],
  ['a missing anchor', 'steps: [*step]\n', '1:9 syntax', 'Define it first'],
  ['an empty file', '# nothing yet\n', '1:1 missing-key', 'A list of steps'],
  ['a bare command', 'steps:\n  - echo hi\n', '2:5 wrong-type', '- run: COMMAND'],
  ['an option with no effect', 'steps:\n  - checkpoint: Go?\n    options: [{ id: ok }]\n', '3:15 missing-key', 'goto'],
  ['a secret in an expression', 'steps:\n  - set: { a: secrets.KEY }\n', '2:15 expression', '"secrets:"'],
  ['"item" outside a loop', 'steps:\n  - set: { a: item }\n', '2:15 unknown-name', 'for_each'],
  ['a missing prompt file', 'steps:\n  - prompt_file: no.md\n', '2:18 missing-file', "workflow's folder"],
  [
    'a jump out of a parallel group',
    'steps:\n  - { id: a, run: a }\n  - { parallel: 2, steps: [{ goto: a }] }\n',
    '3:36 goto-leaves-parallel',
    'after the group',
  ],
])('%s is explained', async ([, yaml, where, wayOut]) => {
  const problems = await problemsIn(workflow(yaml, { 'countersign.yaml': 'agents: { default: { command: cat } }' }));

  expect(problems.map(placed)).toEqual([where]);
  expect(problems[0].message).toContain(wayOut);
});

test("a fault in a prompt file, or in the settings, is reported at that file's own line", async () => {
  const p = workflow('steps:\n  - prompt_file: a.md\n  - prompt_file: b.md\n', {
    'workflows/main/a.md': 'Hello.\n\nUse ${{ steps.nope.text }}.\n',
    'workflows/main/b.md': 'One\nand ${{ 1 +\n',
    'countersign.yaml': 'agents: { default: { command: cat } }\nsandbox: of\n',
  });

  expect((await problemsIn(p)).map((problem) => `${problem.file}:${placed(problem)}`)).toEqual([
    'countersign.yaml:2:10 wrong-value',
    'workflows/main/a.md:3:5 unknown-step',
    'workflows/main/b.md:2:5 expression',
  ]);
});

test('anchors, merges, blank sections, scalars as typed and a macro\'s own "item" are no problems', async () => {
  const p = workflow(`---
contract: 1.10
inputs:
vars: { list: [1, 2] }
steps:
  - &base { id: 1, run: true, env: { PORT: 8080 }, when: true }
  - { <<: *base, id: 2 }
  - set: { doubled: "vars.list.map(item, item * 2)" }
`);

  expect(await problemsIn(p)).toEqual([]);
});

test("another runner's name for a key is answered with ours", async () => {
  const problems = await problemsIn(
    workflow({ steps: [{ run: 'true', if: 'true', 'working-directory': '.' }, { script: 'true' }] }),
  );

  expect(problems.map(({ message }) => /Did you mean "(\w+)"/.exec(message)?.[1])).toEqual(['when', 'workdir', 'run']);
});

test('two 64-bit ids that a double would round alike are different keys', async () => {
  const p = workflow('vars:\n  by: { 9007199254740992: a, 9007199254740993: b }\nsteps: [{ run: echo }]\n');

  expect(await problemsIn(p)).toEqual([]);
});

test.for([{ checkout: "${{ int('a') }}" }, { run: 'true', workdir: "${{ int('a') }}" }])(
  'a constant that cannot be evaluated fails its own step, and no other command: %j',
  async (step) => {
    const p = workflow({ steps: [step] });

    expect((await p.cli('validate')).code).toBe(0);
    expect(await p.json('run', 'main')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('Cannot evaluate'),
    });
  },
);
