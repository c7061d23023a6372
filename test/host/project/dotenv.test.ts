import { expect, test } from 'vitest';
import { placed, problemsIn } from '../../core/workflow/support.ts';
import { workflow } from '../../support/project.ts';

const TYPED = {
  PLAIN: ['PLAIN=abc', 'abc'],
  EXPORTED: ['export EXPORTED=abc', 'abc'],
  SPACED: ['  SPACED = a b  ', 'a b'],
  HASH: ['HASH=p#ss=word', 'p#ss=word'],
  LEADING_HASH: ['LEADING_HASH=#pass', '#pass'],
  COMMENTED: ['COMMENTED=abc # from the vault', 'abc'],
  SINGLE: [`SINGLE='a\\n $HOME # "b"'`, 'a\\n $HOME # "b"'],
  DOUBLE: ['DOUBLE="a\\n\\"b\\" \\d" # note', 'a\n"b" \\d'],
  LINES: ['LINES="-----BEGIN-----\nk=v\n-----END-----"', '-----BEGIN-----\nk=v\n-----END-----'],
  TWICE: ['TWICE=old\n\n# replaced\nTWICE=new', 'new'],
};

test('a secret reaches its step as it was typed in .env', async () => {
  const names = Object.keys(TYPED);
  const p = workflow(
    {
      steps: [
        { run: `printf '%s\\0' ${names.map((name) => `"$${name}"`).join(' ')} > "$STATE_DIR/got"`, secrets: names },
      ],
    },
    { '.env': names.map((name) => TYPED[name][0]).join('\n') },
  );

  expect((await p.cli('run', 'main')).code).toBe(0);

  expect(p.read('.countersign/state/main/got').split('\0')).toEqual([...names.map((name) => TYPED[name][1]), '']);
});

test('a comment in place of a value is not the secret', async () => {
  const p = workflow({ steps: [{ run: 'true', secrets: ['TOKEN'] }] }, { '.env': 'TOKEN= # ask the vault\n' });

  expect((await p.json('run', 'main')).error).toContain('The secret TOKEN is not set');
});

test('a line that cannot be read is named by its number, and never quoted', async () => {
  const p = workflow({ steps: [{ run: 'true' }] }, { '.env': 'A: hunter2\nB="hunter2\nC=fine\nD=“hunter2”\n' });

  const problems = await problemsIn(p);

  expect(problems.map(placed)).toEqual(['1:1 dotenv', '2:1 dotenv', '4:1 dotenv']);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('a .env that is not UTF-8, or is too large to read, says so', async () => {
  for (const [content, words] of [
    [Buffer.from('KEY=café', 'latin1'), 'Windows-1252'],
    [`KEY=${'x'.repeat(3_000_000)}`, 'None of its secrets is set'],
  ]) {
    const problems = await problemsIn(workflow({ steps: [{ run: 'true' }] }, { '.env': content }));

    expect(problems).toMatchObject([{ file: '.env', rule: 'dotenv', message: expect.stringContaining(words) }]);
  }
});
