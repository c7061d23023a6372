import { expect, test } from 'vitest';
import { project } from '../../../support/project.ts';

const CASES = {
  'no-secret': [{ webhook: 'github' }, 'missing-key'],
  'pasted-secret': [{ webhook: 'standard', secret: 'whsec_MfKQ9r8G' }, 'wrong-value'],
  sender: [{ webhook: 'gitub', secret: 'S' }, 'wrong-value'],
  both: [{ files: '*', poll: 'true' }, 'wrong-value'],
  neither: [{ when: 'true' }, 'wrong-value'],
  'foreign-key': [{ files: '*', every: '1m' }, 'unknown-key'],
  field: [{ files: '*', when: 'event.body.a == 1' }, 'unknown-name'],
  root: [{ files: '*', when: 'item.a == 1' }, 'unknown-name'],
  syntax: [{ files: '*', when: 'event.name ==' }, 'expression'],
  input: [{ files: '*', inputs: { nope: 'a' } }, 'unknown-name'],
  hasty: [{ poll: 'true', every: '10ms' }, 'wrong-value'],
  template: [{ poll: 'echo ${{ item }}' }, 'template-in-run'],
  lonely: [{ after: 'nobody' }, 'unknown-workflow'],
  itself: [{ after: 'itself' }, 'trigger-cycle'],
  ring1: [{ after: 'ring2' }, 'trigger-cycle'],
  ring2: [{ after: 'ring3', status: 'failed' }, 'trigger-cycle'],
  ring3: [{ after: 'ring1' }, 'trigger-cycle'],
  'behind-the-ring': [{ after: 'ring1' }],
  sound: [{ poll: './list.sh', every: '5m', key: 'item.id', when: "event.key != 'a'", network: ['example.com'] }],
};

test('validate names what would keep each trigger from working, and nothing else', async () => {
  const steps = [{ run: 'true' }];
  const p = project({
    ...Object.fromEntries(
      Object.entries(CASES).map(([name, [on]]) => [`workflows/${name}/workflow.yaml`, { on: [on], steps }]),
    ),
    'workflows/lacking/workflow.yaml': { on: { files: '*' }, inputs: { path: {} }, steps },
    'workflows/in-a-step/workflow.yaml': { steps: [{ run: 'true', when: "event.name == 'a'" }] },
  });

  const problems = await p.json('validate');

  const expected = Object.entries(CASES).flatMap(([name, [, rule]]) => (rule ? `${name} ${rule}` : []));
  expect(problems.map(({ file, rule }) => `${file.split('/')[1]} ${rule}`).sort()).toEqual(
    [...expected, 'lacking missing-key', 'in-a-step unknown-name'].sort(),
  );
  expect(JSON.stringify(problems)).toContain('ring1 after ring2 after ring3 after ring1');
  expect(JSON.stringify(problems)).not.toContain('whsec_');
});
