import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { scriptAgent } from '../../features/upgrades/support.ts';
import { type TestProject, workflow } from '../../support/project.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** A picture of one pixel. What follows its end makes it differ from another. */
export const picture = (tail = '') => Buffer.concat([Buffer.from(PIXEL, 'base64'), Buffer.from(tail)]);

export const OPTIONS = [
  { id: 'approve', label: 'Merge it', then: 'continue' },
  { id: 'revise', label: 'Send it back', then: { goto: 'edit' }, note: 'required' },
  { id: 'reject', then: 'stop' },
];

export function writeBytes(p: TestProject, files: Record<string, Buffer | string>) {
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(p.path(name)), { recursive: true });
    writeFileSync(p.path(name), bytes);
  }
}

/**
 * A scripted agent copies `turn-1/` into a repository, and `turn-2/` once it has been sent back. A script tests the tree,
 * and a gate reviews it.
 */
export function pullRequest(lockfileLines: number) {
  const steps = [
    { id: 'edit', prompt: 'Add the discount.', workdir: '../../repo' },
    { id: 'tests', run: 'test -f src/cart.ts && echo "CONCERNS: Two tests are skipped"', workdir: '../../repo' },
    { id: 'review', checkpoint: 'Merge the discount?', reviews: [{ git: '../../repo' }], options: OPTIONS },
  ];
  const outcomes = [{ text: 'The tests pass', check: "steps.tests.status == 'succeeded'" }];
  const copy = 'n=1; [ -e "$SHARED/once" ] && n=2; touch "$SHARED/once"; cp -R "$SHARED/turn-$n/." .';
  const p = scriptAgent(workflow({ steps, outcomes }), copy);
  const cart = (total: string) => `export function total(items) {\n  return ${total};\n}\n`;
  writeBytes(p, {
    'repo/src/cart.ts': cart('sum(items)'),
    'repo/logo.png': picture('old'),
    'repo/notes.txt': 'Kept\n',
    'shared/turn-1/src/cart.ts': cart('sum(items) * 0.9'),
    'shared/turn-1/logo.png': picture('new'),
    'shared/turn-1/notes.txt': 'Scribbled\n',
    'shared/turn-1/package-lock.json': `${'"a-package-with-a-long-name": "1.0.0", '.repeat(5)}\n`.repeat(lockfileLines),
    'shared/turn-1/zebra.txt': 'After the lockfile <img id=planted>\n',
    'shared/turn-2/src/cart.ts': cart('round(sum(items) * 0.9)'),
    'shared/turn-2/notes.txt': 'Kept\n',
  });
  for (const args of ['init', 'add --all', '-c user.name=test -c user.email=test@example.com commit -m start'])
    execFileSync('git', args.split(' '), { cwd: p.path('repo'), env: p.env, stdio: 'pipe' });
  return p;
}
