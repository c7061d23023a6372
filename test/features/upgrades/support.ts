import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLI, project, type TestProject } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';

export const MANIFEST = 'workflows/main/workflow.yaml';

/** A rung that leaves a mark, and a file named for its contract, which is what it checks for. */
export function rung(from: string, to: string, keys = {}) {
  const steps = [{ run: `echo ${to} >> "$STATE_DIR/marks"; touch done-${to}` }];
  return { [`upgrades/${to}.yaml`]: { from, to, steps, verify: [{ present: `done-${to}` }], ...keys } };
}

/** Shell that leaves a line outside the staged copies, where it stays although the attempt is thrown away. */
export const note = (text: string) => `echo "${text}" >> "$UPGRADE_DIR/../notes"`;

/** Shell that waits until the test writes `go` in the project. A rung would not see one in the real state. */
export const UNTIL_GO = 'until [ -e "$UPGRADE_DIR/../go" ]; do sleep 0.05; done';

/** The shell makes the file before it writes the first note, so an empty file has none. */
export const notesOf = (p: TestProject) => (p.exists('notes') ? p.read('notes').split('\n').filter(Boolean) : []);

/** A project whose workflow `main` is on a contract, and leaves the mark "ran". */
export function onContract(contract: string, files = {}, keys = {}) {
  return project({ [MANIFEST]: { contract, steps: [mark('ran')], ...keys }, ...files });
}

export function contractOf(p: TestProject, workflow = 'main') {
  return /^contract: "?([^"\s]+)/m.exec(p.read('workflows', workflow, 'workflow.yaml'))?.[1];
}

/** Edits `contract:` as a person would. */
export function claim(p: TestProject, contract: string) {
  p.write({ [MANIFEST]: p.read(MANIFEST).replace(/^contract: .*/m, `contract: ${contract}`) });
}

export const results = ({ upgrades }) => upgrades.map(({ to, result }) => `${to} ${result}`);

/** Every file and link under a folder, with what it holds. */
export function contentsOf(folder: string, leftOut = /^migration-backups\//) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => !leftOut.test(path));
  return Object.fromEntries(
    paths.sort().flatMap((path) => {
      const stats = lstatSync(join(folder, path));
      if (stats.isDirectory()) return [];
      return [
        [path, stats.isFile() ? readFileSync(join(folder, path), 'latin1') : `-> ${readlinkSync(join(folder, path))}`],
      ];
    }),
  );
}

export function backupsOf(p: TestProject, workflow = 'main') {
  const folder = p.path('workflows', workflow, 'migration-backups');
  const names = p.exists(folder) ? readdirSync(folder).sort() : [];
  return Object.fromEntries(names.map((name) => [name, contentsOf(join(folder, name))]));
}

const KILLER = fileURLToPath(new URL('kill-at-write.cjs', import.meta.url));

/** Runs a command that dies just before a write of its promotion, if it gets that far. */
export async function isKilledAt(p: TestProject, write: string | number, ...command: string[]) {
  const args = [`KILL_AT_WRITE=${write}`, process.execPath, '--require', KILLER, CLI, ...command];
  return (await p.spawn('env', args).done).signal === 'SIGKILL';
}

/** Runs a command until it has committed an event of a type. */
export async function killAfter(p: TestProject, event: string, ...command: string[]) {
  await p.spawn('env', [`KILL_AFTER_EVENT=${event}`, process.execPath, '--require', KILLER, CLI, ...command]).done;
}

const PREAMBLE = `#!/bin/bash
prompt=$(cat)
printf '%s\\n<<<\\n' "$prompt" >> "$SHARED/prompts"
call() { curl -sS -w '%{http_code}' "$COUNTERSIGN_TURN_URL/tools/$1" -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -d "$2" | tr -d '\\n' >> "$SHARED/replies"; echo >> "$SHARED/replies"; }
`;

/** Makes the default agent a script that stands in for a model. With no sandbox, it can tell the test what it saw. */
export function scriptAgent(p: TestProject, script: string, settings = {}) {
  const agents = { default: { command: './bin/agent', env: { SHARED: p.path('shared') } } };
  return p.write({
    'bin/agent': PREAMBLE + script,
    'shared/.keep': '',
    'countersign.yaml': { sandbox: 'off', agents, ...settings },
  });
}

export const TURN = [{ id: 'migrate', prompt: 'Make the file that the check looks for.' }];

export function promptsOf(p: TestProject) {
  return p.exists('shared/prompts') ? p.read('shared/prompts').split('\n<<<\n').slice(0, -1) : [];
}

export function repliesOf(p: TestProject) {
  const lines = p.read('shared/replies').trim().split('\n');
  return lines.map((line) => `${line.slice(-3)} ${JSON.parse(line.slice(0, -3)).error?.code ?? 'ok'}`);
}
