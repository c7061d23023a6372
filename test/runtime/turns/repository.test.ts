import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { LIMITS } from '../../../src/core/limits.ts';
import { sqliteTest } from '../../support/stores.ts';
import { promptsOf, turn, withAgent } from './support.ts';

const IN_REPO = { workdir: '../../repo' };

sqliteTest("a turn is given its repository's instructions and their imports, and nothing from outside it", async () => {
  const files = {
    'AGENTS.md': 'ABOVE the top.',
    'repo/.git/HEAD': '',
    'repo/AGENTS.md': `Top rule. See @docs/style.md, @../AGENTS.md and \`@docs/code.md\`.\n${'x'.repeat(LIMITS.contextBytes)}`,
    'repo/docs/style.md': 'Imported rule. @../AGENTS.md',
    'repo/docs/code.md': 'QUOTED only.',
    'repo/GEMINI.md': 'OTHER agent.',
    'repo/lib/AGENTS.md': 'BESIDE the work.',
    'repo/app/CLAUDE.md': 'Near rule.',
    'repo/app/deep/AGENTS.md': 'Deep rule.',
  };
  const p = withAgent('true', { steps: [turn('work', { workdir: '../../repo/app' })] }, { files });
  symlinkSync('AGENTS.md', p.path('repo/CLAUDE.md'));
  symlinkSync(p.path('AGENTS.md'), p.path('repo/app/AGENTS.md'));

  const [prompt] = promptsOf((await p.json('run', 'main')).steps[0]);

  expect(prompt.match(/[A-Z][a-z]+ rule/g)).toEqual(['Top rule', 'Imported rule', 'Near rule']);
  expect(prompt).toMatch(/app\/deep\/AGENTS\.md/);
  expect(prompt).not.toMatch(/ABOVE|QUOTED|OTHER|BESIDE/);
  expect(Buffer.byteLength(prompt)).toBeLessThan(LIMITS.contextBytes);
});

sqliteTest(
  'they are given as they stood before any agent wrote to them: on a retry, in a child and after a wait',
  async () => {
    const script = `[ -e CLAUDE.md ] && exit; echo Planted. | tee CLAUDE.md > AGENTS.md; exit 1`;
    const steps = [
      turn('first', { ...IN_REPO, retry: { attempts: 2, delay: '0s' } }),
      { checkpoint: 'Go?' },
      { workflow: 'child' },
    ];
    const files = {
      'repo/AGENTS.md': 'As it stood.',
      'workflows/child/workflow.yaml': { steps: [turn('second', IN_REPO)] },
    };
    const p = withAgent(script, { steps }, { files });
    const { id } = await p.json('run', 'main');
    const [decision] = await p.json('inbox');
    await p.cli('show', decision.id);
    await p.cli('approve', decision.id);

    const { steps: ran } = await p.json('show', id);
    const prompts = [ran[0], (await p.json('show', ran[2].child)).steps[0]].flatMap(promptsOf);

    expect(prompts.map((prompt) => prompt.match(/As it stood|Planted/g))).toEqual(Array(3).fill(['As it stood']));
  },
);

sqliteTest(
  "a folder that a script fills after an agent's turn has instructions, and one that the agent filled has none",
  async () => {
    const fill = (name: string) =>
      `mkdir -p "$RUN_WORKSPACE/${name}/.git"; echo By ${name}. > "$RUN_WORKSPACE/${name}/AGENTS.md"`;
    const workIn = (name: string) => turn(`in-${name}`, { workdir: `\${{ steps.fill.text }}/${name}` });
    const steps = [
      turn('first'),
      { id: 'fill', run: `${fill('script')}; printf %s "$RUN_WORKSPACE"` },
      workIn('script'),
      workIn('agent'),
    ];
    const p = withAgent(`[ -e "$RUN_WORKSPACE/agent" ] || { ${fill('agent')}; }`, { steps });

    const run = await p.json('run', 'main');

    const prompts = run.steps.slice(2).flatMap(promptsOf);
    expect(run.error).toBe(null);

    expect(prompts.map((prompt) => prompt.match(/By (script|agent)\./g))).toEqual([['By script.'], null]);
  },
);
