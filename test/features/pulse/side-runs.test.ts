import { expect, test } from 'vitest';
import { site } from '../../host/network/support.ts';
import { needs } from '../../support/needs.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { results, rung, scriptAgent } from '../upgrades/support.ts';
import { daily, feed, renamed, SUM, TOTAL } from './support.ts';

const MEND = `sed -i 's/$i == "price"/& || $i == "unit_cost"/' total.awk`;

test("a reviewer and a repair's agent reach only the hosts on their agent's list", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const [listed, other] = [await site('127.0.0.2'), await site('127.0.0.3')];
  const { p, days, findings } = await daily([SUM], TOTAL);
  const command = `cat > /dev/null; for url in ${listed.url} ${other.url}; do curl -s -m 60 $url || true; done`;
  p.write({
    'countersign.yaml': { agents: { default: { command, network: ['127.0.0.2'] } }, pulse: { agent: 'default' } },
  });
  await days(1, feed);

  await days(1, (day) => feed(day, renamed));
  expect(listed.requests).toHaveLength(1);
  await p.cli('repair', (await findings()).find(({ rule }) => rule === 'schema-drift').id);

  expect(listed.requests.length).toBeGreaterThan(1);
  expect(other.requests).toEqual([]);
});

test('upgrades, learnings and a proposed repair come along when the workflow is renamed', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const { p, days, findings } = await daily({ contract: '1', steps: [SUM] }, TOTAL);
  const learn = `cat > /dev/null; curl -s -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -H 'Content-Type: application/json' \\
    -d '{"text": "Prices are in euros."}' "$COUNTERSIGN_TURN_URL/tools/record_learning"`;
  const definition = p.read('workflows/main/workflow.yaml');
  p.write({
    'countersign.yaml': { sandbox: 'off', agents: { default: { command: learn } } },
    'workflows/main/workflow.yaml': { steps: [{ prompt: 'Learn.' }] },
  });
  await days(1);
  p.write({ 'workflows/main/workflow.yaml': definition, ...rung('1', '2') });
  await days(1, feed);
  await days(1, (day) => feed(day, renamed));
  const { id } = (await findings()).find(({ rule }) => rule === 'schema-drift');
  const { decision } = await scriptAgent(p, MEND).json('repair', id);

  await p.cli('rename', 'main', 'next');

  expect((await p.cli('learnings', 'next')).stdout).toContain('Prices are in euros.');
  expect(results({ upgrades: (await p.json('upgrades', 'next'))[0].attempts })).toEqual(['2 applied']);
  await p.cli('show', decision);
  expect(await p.json('approve', decision)).toMatchObject({ repair: { status: 'applied' } });
  expect(p.read('workflows/next/total.awk')).toContain('unit_cost');
  expect(await p.json('repair', id, '--rollback')).toMatchObject({ status: 'rolled_back' });
  expect(p.read('workflows/next/total.awk')).not.toContain('unit_cost');
  expect((await p.json('audit')).damage).toEqual([]);
});
