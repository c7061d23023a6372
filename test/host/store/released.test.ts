import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { project, REPOSITORY } from '../../support/project.ts';
import { answerOpen } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';

const FOLDER = join(REPOSITORY, 'test/store/released');

for (const archive of readdirSync(FOLDER)) {
  sqliteTest(`the store in ${archive} opens whole, and its waiting run goes on`, async () => {
    const p = project();
    execFileSync('tar', ['-xzf', join(FOLDER, archive), '-C', p.root]);
    const kept = p.read('answers.json');
    const { answers } = JSON.parse(kept.replaceAll(JSON.parse(kept).project, p.root));

    for (const [read, answer] of Object.entries(answers)) {
      expect(answer).not.toEqual([]);
      expect(await p.json(...read.split(' ')), read).toMatchObject(answer);
    }
    const searched = (await p.json('runs')).flatMap(({ id, error, inputs }) =>
      [error?.slice(0, 40), ...Object.keys(inputs).map((name) => `${name}=`)].filter(Boolean).map((text) => [id, text]),
    );
    expect(searched).not.toEqual([]);
    for (const [id, text] of searched.slice(0, 4))
      expect((await p.json('runs', '--search', text)).map((run) => run.id)).toContain(id);
    expect(await p.json('audit')).toMatchObject({ ok: true });
    expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'succeeded' });
  });
}
