import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { connect } from './support.ts';

test('an agent learns the format before there is a project, and validates what it then writes', async () => {
  const p = project();
  const { client, call, refused } = await connect(p);

  const { resources } = await client.listResources();
  const { files } = await call('read_manual');

  expect(resources.map(({ uri }) => uri)).toEqual(files.map((name) => `countersign://${name}`));
  const [page] = (await client.readResource({ uri: 'countersign://docs/reference/workflows.md' })).contents;
  expect(page).toMatchObject({
    mimeType: 'text/markdown',
    text: (await call('read_manual', { name: 'workflows' })).text,
  });
  expect(JSON.parse((await call('read_manual', { name: 'workflow.schema.json' })).text).required).toEqual(['steps']);
  expect((await refused('read_manual', { name: 'docs/../package.json' })).code).toBe('not_found');
  await expect(client.readResource({ uri: 'countersign://package.json' })).rejects.toThrow('not found');

  const example = files.find((name) => /^examples\/.*\/workflow\.yaml$/.test(name));
  expect((await call('read_manual', { name: example })).text).toContain('steps:');
  p.write({
    'workflows/orders/workflow.yaml': /```yaml\n(.*?)```/s.exec(page.text)[1],
    'workflows/orders/fetch.sh': '#!/bin/sh',
    'workflows/orders/post.sh': '#!/bin/sh',
  });
  expect(await call('validate_workflow', { workflow: 'orders' })).toMatchObject({ valid: true });
});
