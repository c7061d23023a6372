import { daily, feed, products, SUM, TOTAL } from '../features/pulse/support.ts';
import { deliver, ENV, GITHUB } from '../features/triggers/events/support.ts';
import { scriptAgent } from '../features/upgrades/support.ts';
import { serve } from '../support/serve.ts';
import { until } from '../support/wait.ts';

const MEASURED = { ...SUM, metrics: { total: { value: 'self.json.total', goal: 'up', target: 100 } } };

/** A workflow whose code changed on its third day, and whose feed has renamed `price` on its seventh. */
export async function drifted(column = 'unit_cost') {
  const shop = await daily(MEASURED, TOTAL);
  await shop.days(2, feed);
  shop.write({ 'total.awk': `${TOTAL['total.awk']}# Tidied.\n` });
  await shop.days(4, feed);
  const rows = products(6).map(({ sku, price, stock }) => `${sku},${price},${stock}`);
  await shop.run({ 'feed.csv': [`sku,${column},stock`, ...rows, ''].join('\n') });
  return { ...shop, finding: (await shop.findings()).find(({ rule }) => rule === 'schema-drift').id };
}

const AGENT = `
json() { node -e 'console.log(JSON.stringify(new Function("text", "return " + process.argv[1])(fs.readFileSync(process.argv[2], "utf8"))))' "$1" "$SHARED/text"; }
json '{ type: "message", text }' >&4
json '{ type: "tool_call", id: "1", tool: text, input: { text } }' >&4
json '{ type: "tool_result", id: "1", failed: true, output: text }' >&4
echo '{"type": "usage", "inputTokens": 1200, "outputTokens": 80, "costUsd": 0.25}' >&4
call record_learning "$(json '{ text }')"
cp "$SHARED"/out/* .
cat "$SHARED/text"`;

/**
 * A fleet with something on every page, in which `text` is wherever a user, a step or a (scripted) agent can put it.
 * Gives the address of each page.
 */
export async function fleetSaying(text: string, name = 'digest') {
  const { p, finding } = await drifted();
  const say = 'cat "$SHARED/text"';
  const env = { SHARED: p.path('shared') };
  scriptAgent(p, AGENT).write({
    ...ENV,
    'shared/text': text,
    'shared/out/a.md': `# Draft\n\n${text}\n\n| Said |\n|---|\n| ${text} |\n\n- [a link](https://example.com/)\n`,
    'shared/out/b.csv': `said,count\n"${text.replaceAll('"', '""')}",2\n`,
    'shared/out/c.json': { [text]: text },
    'shared/out/d.diff': `--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n same\n-old\n+${text}\n`,
    [`workflows/${name}/workflow.yaml`]: {
      description: text,
      schedule: { cron: '0 7 1 1 *' },
      on: [{ ...GITHUB, when: "event.body.action == 'opened'" }],
      inputs: { topic: { default: text, description: text } },
      steps: [
        { id: 'each', for_each: '[1, 2]', steps: [{ id: 'say', run: `echo "CONCERNS: $(${say})"`, env }] },
        { id: 'draft', prompt: text },
        { id: 'first', checkpoint: text },
        { id: 'fail', run: `${say} >&2; exit 1`, env, on_error: 'continue' },
        {
          id: 'gate',
          checkpoint: text,
          reviews: ['draft'],
          options: [
            { id: 'yes', label: text, then: 'continue' },
            { id: 'no', label: 'Leave it', then: 'stop' },
          ],
          auto_advance: { option: 'no', after: '8h' },
        },
      ],
      outcomes: [{ text, consent: 'gate' }],
    },
    'workflows/old/workflow.yaml': { contract: '1.0.0', steps: [{ id: 'work', run: 'true' }] },
    'workflows/broken/workflow.yaml': { steps: [{ id: 'work', run: 'true', [text]: 1 }] },
    'upgrades/1.1.0.yaml': {
      from: '1.0.0',
      to: '1.1.0',
      description: text,
      steps: [{ id: 'write', run: 'echo "$TEXT" > notes.txt', env: { TEXT: text } }],
      verify: [{ run: 'cat notes.txt; false' }],
    },
  });
  const server = await serve(p);
  const workflow = encodeURIComponent(name);
  const { id: run, decisions } = await server.run(workflow);
  await server.post(`/api/decisions/${decisions[0].id}/present`);
  await server.post(`/api/decisions/${decisions[0].id}/answer`, { option: 'approve', note: text });
  const gate = (await server.settled(run)).decisions.find(({ status }) => status === 'open').id;
  const blocked = await server.run('old');
  await server.post(`/api/findings/${finding}/ack`, { note: text });
  await until(async () => (await server.get('/api/findings')).json.some(({ rule }) => rule === 'concern'));

  const { event } = (await deliver(server, 'a', { action: text }, {}, workflow)).json;
  const saying = [
    '/',
    '/decisions',
    `/decisions/${gate}`,
    `/decisions/${decisions[0].id}`,
    `/decisions/${blocked.decisions[0].id}`,
    `/runs/${run}?step=draft`,
    `/runs/${run}?step=draft&tab=files`,
    `/runs/${run}?step=draft&tab=calls`,
    `/runs/${run}?step=say&tab=checks`,
    `/runs/${run}?step=fail`,
    `/workflows/${workflow}`,
    `/workflows/${workflow}?tab=learnings`,
    `/workflows/${workflow}?tab=schedules`,
    `/workflows/${workflow}?tab=definition`,
    `/workflows/${workflow}?tab=diagram`,
    `/runs/${run}?view=diagram`,
    `/runs?q=${encodeURIComponent(text.slice(0, 12))}`,
    `/workflows/${workflow}?tab=events`,
    `/events/${event}`,
    '/workflows/broken',
    '/findings',
    `/findings/${finding}`,
    '/upgrades',
    '/upgrades/old',
    `/runs/${encodeURIComponent(text)}`,
  ];
  const { first_run } = (await server.get(`/api/findings/${finding}`)).json;
  const others = [
    '/runs',
    `/runs/${first_run}/diff`,
    '/spend',
    '/workflows/main',
    '/workflows/main?tab=findings',
    '/nowhere',
  ];
  return { server, saying, all: [...saying, ...others] };
}
