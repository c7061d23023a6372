// What is done to a project before it is kept. Together these leave rows in every table, and runs that wait in every
// way. The tests finish those runs by approving each gate, sending `awaitedSignals` and resuming what was interrupted.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Scripts stand in for the agents. The second hangs while a file is there, so that its turn can be cut off. */
const SCRIPTED_AGENTS = {
  default: {
    command: `cat > /dev/null; echo Done.; curl -s -o /dev/null "$COUNTERSIGN_TURN_URL/tools/record_learning" \
      -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -d '{"text": "Milk sells out on Mondays."}'`,
  },
  slow: { command: 'cat > /dev/null; if test -e hang; then echo Hanging; sleep 60; fi; echo Done.', concurrency: 1 },
};
const GATE = { id: 'review', checkpoint: 'Go on?' };
const STEP = { run: 'echo done' };

const allEnded = (runs) => runs.length > 0 && runs.every(({ status }) => status === 'succeeded');

function agentsAndNotices(project) {
  // The second target always fails, so notices stay in its outbox.
  project.configure({ agents: SCRIPTED_AGENTS, notify: [{ command: 'true' }, { command: 'false' }] });
  project.addWorkflow('notes', { steps: [{ prompt: 'Note what you learn.' }, { run: 'exit 1' }] });
  project.cli('run', 'notes');
}

function reviewAndRepair(project) {
  project.addWorkflow('prices', { steps: [{ id: 'list', run: 'cat prices.json' }] });
  project.write({ 'workflows/prices/prices.json': [{ name: 'milk', price: 2 }] });
  project.cli('run', 'prices');
  project.configure({ pulse: { agent: 'default', every: '7d' } });
  project.write({ 'workflows/prices/prices.json': [{ name: 'milk', cost: 2 }] });
  project.cli('run', 'prices');
  project.configure({ pulse: undefined });
  project.cli('repair', project.cli('findings', 'prices')[0].id);
}

function gateInChildRun(project) {
  project.addWorkflow('child', { steps: [{ id: 'draft', ...STEP }, { ...GATE, reviews: ['draft'] }, STEP] });
  project.addWorkflow('parent', { steps: [{ workflow: 'child' }, STEP] });
  project.cli('run', 'parent');
}

function locksAndSignals(project) {
  project.addWorkflow('holder', { steps: [{ lock: 'site', steps: [GATE, STEP] }] });
  project.addWorkflow('queued', { steps: [{ lock: 'site', ...STEP }] });
  project.cli('run', 'holder');
  project.cli('run', 'queued');

  const waits = ['built', 'tested', 'shipped'].map((signal) => ({ id: signal, wait: { signal } }));
  project.addWorkflow('release', {
    steps: [{ wait: '1s' }, ...waits, { run: 'cat', stdin: '${{ steps.shipped.json }}' }],
  });
  const { id } = project.cli('run', 'release');
  project.cli('signal', id, 'built');
  project.cli('signal', id, 'shipped', '--data', '{"early": true}');
  project.awaitedSignals.push({ run: id, name: 'tested' });
}

function independentItems(project) {
  const steps = [{ stop: 'succeeded', when: 'item == 1' }, { ...GATE, when: 'item > 2' }, STEP];
  project.addWorkflow('batch', { steps: [{ for_each: '[1, 2, 3, 4]', independent: true, steps }] });
  project.cli('run', 'batch');
}

function checkout(project) {
  const edit = { run: 'echo new > page.txt', workdir: '${{ steps.repo.folder }}' };
  const useCommit = { ...edit, run: 'git show "$COMMIT:page.txt"', env: { COMMIT: '${{ steps.review.commit }}' } };
  project.addWorkflow('patch', {
    steps: [{ id: 'repo', checkout: 'site' }, edit, { ...GATE, reviews: ['repo'] }, useCommit],
  });
  project.write({ 'workflows/patch/site/page.txt': 'old\n' });
  const options = { cwd: join(project.root, 'workflows/patch/site'), env: project.env };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], options);
  git('init', '--quiet', '--template=', '--initial-branch=main');
  git('add', '.');
  git('commit', '--quiet', '--message=Add a page');
  project.cli('run', 'patch');
}

async function schedule(project) {
  project.addWorkflow('often', { schedule: { cron: '*/2 * * * * *' }, steps: [STEP] });
  await project.serve();
  await project.until(() => project.cli('runs', 'often').length > 0);
  project.addWorkflow('often', { schedule: { cron: '0 7 1 6 *' }, steps: [STEP] });
  await project.until(() => allEnded(project.cli('runs', 'often')));
}

async function backfillAndTriggers(project) {
  project.addWorkflow('yearly', { schedule: { cron: '0 7 1 6 *' }, steps: [STEP] });
  project.cli('backfill', 'yearly', '--from', '2025-01-01T00:00:00Z', '--to', '2026-01-01T00:00:00Z');

  project.write({ '.env': 'HOOK_SECRET=only-for-this-sample\n', 'workflows/triggered/inbox/order.txt': 'Milk\n' });
  const on = [
    { webhook: 'bearer', secret: 'HOOK_SECRET' },
    { files: 'inbox/*.txt', settle: '1s' },
    { poll: 'echo [1]', every: '1d', catch_up: 'all' },
  ];
  project.addWorkflow('triggered', { on, steps: [STEP] });
  await project.until(() => project.cli('runs', 'triggered').length === 2);
  const headers = { authorization: 'Bearer only-for-this-sample', 'idempotency-key': 'delivery-1' };
  for (const _ of ['first', 'repeat']) await project.post('/hooks/triggered', headers, { order: 7 });
  await project.until(() => allEnded(project.cli('runs', 'triggered')));
}

async function oneOfTwoApprovals(project) {
  project.addWorkflow('refund', { steps: [{ ...GATE, approvals: 2, remind: '1d' }, STEP] });
  const { id } = project.cli('run', 'refund');
  const decision = project.cli('inbox').find(({ run }) => run === id);
  const { search } = new URL(project.cli('token', 'create', 'lead', '--sign-in').url);
  const signedIn = await fetch(`${project.address}/${search}`, { redirect: 'manual' });
  const headers = { cookie: signedIn.headers.get('set-cookie').split(';')[0], origin: project.address };
  await project.post(`/api/decisions/${decision.id}/present`, headers);
  await project.post(
    `/api/decisions/${decision.id}/answer`,
    { ...headers, 'idempotency-key': 'answer-1' },
    { option: 'approve' },
  );
}

/** Only a kill leaves rows in the tables of work in progress, such as those of workers and of agents' queues. */
async function killDuringTurn(project) {
  project.addWorkflow('slow', { steps: [{ prompt: 'Take your time.', agent: 'slow', workdir: 'work' }] });
  project.write({ 'workflows/slow/work/hang': '' });
  const { token } = project.cli('token', 'create', 'deploy');
  await project.post('/api/workflows/slow/runs', { authorization: `Bearer ${token}`, 'idempotency-key': 'build-1' });
  await project.until(() => JSON.stringify(project.cli('logs', 'slow')).includes('Hanging'));
  await project.killServer();
  rmSync(join(project.root, 'workflows/slow/work/hang'));
  project.cli('pause');
}

/** This workflow owes the demo's upgrade, and its runner dies while it puts the upgraded files in place. */
function killDuringUpgrade(project) {
  const demo = fileURLToPath(new URL('../../examples/demo/workflows/restock', import.meta.url));
  project.addWorkflow('late', { contract: '1.0', steps: [STEP] });
  for (const name of ['sales.mjs', 'csv.mjs']) cpSync(join(demo, name), join(project.root, 'workflows/late', name));
  project.killAtEvent('promotion.kept', 'run', 'late');
}

/** In order. The server runs from `schedule` until `killDuringTurn`. */
export const SCENARIOS = [
  agentsAndNotices,
  reviewAndRepair,
  gateInChildRun,
  locksAndSignals,
  independentItems,
  checkout,
  schedule,
  backfillAndTriggers,
  oneOfTwoApprovals,
  killDuringTurn,
  killDuringUpgrade,
];
