// `node scripts/keep-store.mjs NAME` keeps a project that this build has used, in test/store/released/NAME.tar.gz.
// Beside it go the answers of the commands that read it, which every later version must still give.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const READS = ['runs', 'inbox --all', 'findings --all', 'upgrades', 'learnings notes', 'token list'];
const SCRIPTED_AGENT = `cat > /dev/null; echo Done.; curl -s -o /dev/null "$COUNTERSIGN_TURN_URL/tools/record_learning" \
  -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -d '{"text": "Milk sells out on Mondays."}'`;

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const cli = (...args) =>
  JSON.parse(spawnSync(process.execPath, [at('../bin/countersign.cjs'), ...args, '--json']).stdout);

const { project } = cli('demo');
const inProject = (...args) => cli('-C', project, ...args);
const write = (path, value) => writeFileSync(join(project, path), JSON.stringify(value, null, 2));
mkdirSync(join(project, 'workflows/notes'));
write('countersign.yaml', { agents: { default: { command: SCRIPTED_AGENT } }, notify: [{ command: 'true' }] });
write('workflows/notes/workflow.yaml', {
  schedule: { cron: '* * * * * *' },
  steps: [{ prompt: 'Note what you learn.' }, { run: 'exit 1' }],
});
inProject('run', 'notes');
inProject('token', 'create', 'deploy');
spawnSync(process.execPath, [at('../bin/countersign.cjs'), '-C', project, 'worker'], { timeout: 2500 });
inProject('pause');

const answers = Object.fromEntries(READS.map((read) => [read, inProject(...read.split(' '))]));
write('answers.json', { project, answers });
const archive = at(`../test/store/released/${process.argv[2]}.tar.gz`);
execFileSync('tar', ['-czf', archive, '--exclude=reserve', '--owner=0', '--group=0', '-C', project, '.']);
rmSync(project, { recursive: true });
