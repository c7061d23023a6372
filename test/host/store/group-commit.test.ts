import { expect, test } from 'vitest';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { refusal } from '../../../src/core/errors.ts';
import { workflowStream } from '../../../src/core/journal/streams.ts';
import { GroupCommit } from '../../../src/host/store/group-commit.ts';
import { withApp } from '../../features/triggers/events/support.ts';
import { project } from '../../support/project.ts';

test('writes that wait share a commit, a refusal undoes only its own, and any other error fails its group', async () => {
  const p = project({ 'countersign.yaml': {} });
  const stream = workflowStream('main');

  await withApp(p, async ({ store }) => {
    let commits = 0;
    const group = new GroupCommit(store, async () => void commits++);
    const write = (name: string, error?: Error) =>
      group
        .write(async (tx) => {
          await tx.append(stream, [{ type: 'memory.first_named', workflow: 'main', name, at: 1, actor: ENGINE }]);
          if (error) throw error;
          return name;
        })
        .catch(({ message }) => message);

    const first = [write('a'), write('b'), write('c', refusal('no', 'Refused.')), write('d')];
    expect(await Promise.all(first)).toEqual(['a', 'b', 'Refused.', 'd']);
    expect(commits).toBe(2);
    const second = [write('e'), write('f'), write('g', new Error('Broken.'))];
    expect(await Promise.all(second)).toEqual(['e', 'Broken.', 'Broken.']);
    expect((await store.events(stream)).map(({ name }) => name)).toEqual([...'abde']);
  });

  expect(await p.json('audit')).toMatchObject({ ok: true });
});
