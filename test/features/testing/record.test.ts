import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { currentTimeMatcher } from '../../../src/features/testing/model/current-time.ts';
import { commonPattern, firstDifference } from '../../../src/features/testing/model/pattern.ts';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { answerOpen } from '../../support/steps.ts';
import { AGENTS, problemsOf } from './support.ts';

test('a recorded test has no secret, passes as written, and fails once a script is broken', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const server = createServer((_, response) => response.end('[3, 4]')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const total = (sign: string) =>
    `#!/bin/sh\necho "total $(($(cat "$RUN_WORKSPACE/base") ${sign} $N)) at $(date +%s%N)"\n`;
  const login = 'echo "$TOKEN" | tee "$STEP_OUTPUT_DIR/token" "$RUN_WORKSPACE/token"; echo 10 > "$RUN_WORKSPACE/base"';
  const p = workflow(
    {
      inputs: { version: { type: 'number', default: 1 } },
      steps: [
        { id: 'login', run: login, secrets: ['TOKEN'], expect: { checks: ['size(self.text) > 10'] } },
        { id: 'fetch', run: `curl -s http://127.0.0.1:${server.address().port}/ || echo '[]'` },
        {
          id: 'each',
          for_each: 'steps.fetch.json',
          parallel: 2,
          steps: [{ id: 'add', run: './total.sh', env: { N: '${{ item }}' } }],
        },
        { id: 'count', run: 'echo >> "$STATE_DIR/runs"; echo run $(wc -l < "$STATE_DIR/runs")' },
        { id: 'draft', prompt: 'Write.' },
        { id: 'review', checkpoint: 'Send it?', reviews: ['draft'] },
        { id: 'send', run: 'echo sent >> "$STATE_DIR/marks"', once: true },
      ],
    },
    { 'countersign.yaml': AGENTS, '.env': 'TOKEN=a-long-secret\n', 'workflows/main/total.sh': total('+') },
  );
  p.write({ '.countersign/state/main/runs': '\n\n' });
  const { id } = await p.json('run', 'main', '-i', 'version=1.10');
  expect(await p.cli('test', '--record', id)).toMatchObject({ code: 5, stderr: expect.stringContaining('is waiting') });
  await answerOpen(p, 'approve');

  const [recorded] = await p.json('test', '--record', id, '--name', 'day');

  expect(Object.keys(recorded.stand_ins).sort()).toEqual(['draft', 'fetch', 'login', 'send']);
  const written = [recorded.file, ...recorded.fixtures].map((path) => p.read(path)).join('');
  expect(written).not.toContain('a-long-secret');
  for (const part of ['***', 'skip_expect: true', 'run 1\n', 'version: 1.10', 'total 14 at [..]'])
    expect(written).toContain(part);
  expect(await problemsOf(p)).toEqual({ day: '' });
  expect([p.marks(), await p.json('runs')]).toMatchObject([['sent'], [{ id }]]);
  expect(await p.cli('test', '--record', id, '--name', 'day')).toMatchObject({ code: 5 });

  p.write({ 'workflows/main/total.sh': total('-') });
  expect((await problemsOf(p)).day).toMatch(/"each\[0\]\/add" .*\nexpected: total 13 at \[\.\.\]\nactual: +total 7 at/);
});

test('a run that failed in one item of a parallel loop is recorded, though the others were cut short', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const steps = [
    {
      id: 'get',
      run: '[ "$N" != 2 ] || { echo no such day >&2; exit 3; }; sleep "0.$N"',
      env: { N: '${{ item }}' },
      once: true,
    },
    { id: 'keep', run: 'true', once: true },
  ];
  const p = workflow({ steps: [{ id: 'each', for_each: [5, 2], parallel: 2, steps }] });
  const { id } = await p.json('run', 'main');

  expect(await p.cli('test', '--record', id)).toMatchObject({ code: 0 });

  expect(readdirSync(p.path('workflows/main/tests'))).toEqual([`${id}.yaml`]);
  expect(p.read(`workflows/main/tests/${id}.yaml`)).toMatch(/no such day.*exit_code: 3.*status: failed/s);
  expect(await problemsOf(p)).toEqual({ [id]: '' });
});

test('a pattern made from some texts matches each of them', () => {
  let seed = 7;
  const pick = <T>(choices: T[]) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  const pieces = ['a', 'b', '12', ' ', ', ', '"', '[', '..', ']', '[..]', 'é', '\r', '2030-01-07'];
  const line = () => Array.from({ length: pick([0, 1, 3, 6]) }, () => pick(pieces)).join('');
  const isCurrentTime = currentTimeMatcher(Date.parse('2030-01-07T09:00:00Z'));
  for (let round = 0; round < 2000; round++) {
    const [start, end] = [line(), line()];
    const texts = [1, 2, 3].map(() => `${start}${pick([line(), ''])}${end}\n${pick(['', '', 'more\n'])}${end}\n`);
    const pattern = commonPattern(texts, isCurrentTime);
    expect(
      texts.flatMap((text) => firstDifference(pattern, text) ?? []),
      JSON.stringify(texts),
    ).toEqual([]);
  }
  expect(commonPattern(['5 rows on 2030-01-07, since 2020-03-19'], isCurrentTime)).toBe(
    '5 rows on [..], since 2020-03-19\n',
  );
  expect(commonPattern(['Monday, January 7, 2030'], isCurrentTime)).toBe('[..], [..] [..], [..]\n');
  const list = commonPattern(['id\n1\ndone', 'id\n1\n2\ndone'], isCurrentTime);
  expect([list, firstDifference(list, 'id\ndone')]).toEqual(['id\n[...]\ndone\n', undefined]);
  expect(firstDifference(list, 'id\n1\n2\n3\nbroken')).toContain('line 5');
  expect(firstDifference('a[..]a', 'a')).toContain('line 1');
});
