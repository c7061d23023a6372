import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

/** A scripted agent, which does the work only once it has been told that it did not. */
const FORGETFUL = `#!/bin/bash
prompt=$(cat)
[[ $prompt == *"draft.md is not in the output folder"* ]] && echo "$TONE $KEY" > draft.md
printf 'Here it is.\\n\`\`\`json\\n{"words": 2}\\n\`\`\`\\nCONCERNS: the feed was short\\n'`;

test('a command agent gets its prompt on stdin, is told what failed, and leaves evidence like a script', async () => {
  const p = workflow(
    {
      steps: [
        { id: 'fetch', run: 'printf %s "rain & \\$(sun)"' },
        { id: 'draft', prompt_file: 'draft.md', retry: 2, expect: { files: ['draft.md'], json: { type: 'object' } } },
        { run: 'cat', stdin: '${{ steps.draft.json.words }} ${{ steps.draft.files["draft.md"] }}' },
      ],
    },
    {
      'countersign.yaml': { agents: { default: { command: './bin/agent', env: { TONE: 'dry' }, secrets: ['KEY'] } } },
      'workflows/main/draft.md': 'Write about ${{ steps.fetch.text }}.',
      'bin/agent': FORGETFUL,
      '.env': 'KEY=the-key-of-the-agent',
    },
  );

  const run = await p.json('run', 'main');

  const draft = run.steps[1];
  expect(draft).toMatchObject({ kind: 'agent', status: 'succeeded', attempts: 2, concerns: ['the feed was short'] });
  const prompts = draft.history.map(({ records }) => records.find(({ name }) => name === 'prompt.md').path);
  for (const path of prompts) expect(readFileSync(path, 'utf8')).toContain('Write about rain & $(sun).');
  expect((await p.json('logs', run.id)).at(-1).stdout).toBe('2 dry ***\n');
});

test('a command is shell text or a list, and its paths are from the project', async () => {
  const commands = {
    path: 'bin/my agent',
    list: ['bash', 'bin/say.sh', '$HOME; two words'],
    shell: 'bash bin/say.sh "a b" | tr a-z A-Z',
    quoted: 'bash "bin/say.sh" \'see bin/say.sh here\'',
    bare: 'say.sh',
    missing: './bin/nobody',
  };
  const p = workflow(
    { steps: Object.keys(commands).map((agent) => ({ id: agent, agent, prompt: 'Hello', on_error: 'continue' })) },
    {
      'countersign.yaml': {
        agents: Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, { command }])),
      },
      'bin/my agent': '#!/bin/sh\necho spaced',
      'bin/say.sh': 'echo "$1"',
      'say.sh': '#!/bin/sh\necho bare',
    },
  );

  const run = await p.json('run', 'main');

  const replies = (await p.json('logs', run.id)).map(({ stdout }) => stdout);
  expect(replies.slice(0, 5)).toEqual(['spaced\n', '$HOME; two words\n', 'A B\n', 'see bin/say.sh here\n', 'bare\n']);
  expect(run.steps.at(-1)).toMatchObject({ status: 'failed', error: expect.stringContaining('bin/nobody') });
});
