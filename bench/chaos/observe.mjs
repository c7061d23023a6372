import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TRIGGERED } from './events.mjs';
import { ON_LADDER, PARTS, WORKFLOWS } from './fleet.mjs';

/** What the commands, the disk and the process table say of a fleet. */
export async function observe(root, json, tag) {
  const processes = String(execFileSync('ps', ['-wweo', 'pid=,args='])).split('\n');
  return {
    processes: processes.filter((line) => line.includes(tag) || line.includes(root)),
    decisions: await json('inbox', '--all'),
    runs: await json('runs', '--limit', '100000'),
    findings: await json('findings', '--all'),
    damage: (await json('audit')).damage,
    events: await json('events', '--limit', '100000'),
    marks: [...WORKFLOWS, ...TRIGGERED].flatMap((name) => marksOf(join(root, '.countersign/state', name, 'marks'))),
    held: wordsOf(join(root, '.countersign/state/locked/held')),
    locks: (await json('status')).locks,
    folders: ON_LADDER.map((name) => ({ name, ...folderOf(join(root, 'workflows', name)) })),
  };
}

/** Those of upgrades and reviews too, which no command lists. */
export function unendedRuns(database) {
  return database.query(
    `select id, purpose, status from runs where "finishedAt" is null
     union select subject, 'ended', 'without its followers' from due where kind = 'after' order by id`,
  );
}

/** How many attempts the kills cut short, by the purpose of their runs. */
export async function interruptedAttempts(database) {
  const rows = await database.query(
    `select purpose from runs join events on stream = 'run/' || id
     where body like '%"type":"attempt.finished"%' and body like '%"status":"interrupted"%'`,
  );
  const count = (purpose) => [purpose, rows.filter((row) => row.purpose === purpose).length];
  return Object.fromEntries(['workflow', 'upgrade', 'review'].map(count));
}

function wordsOf(file) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => line.split(' '));
}

function marksOf(file) {
  return wordsOf(file).map(([run, step, key, item]) => ({ run, step, key, item }));
}

/** The rung that each part of a workflow's folder says it is on, and the archives whose file has been kept. */
function folderOf(folder) {
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  const archives = readdirSync(folder).filter((name) => name.startsWith('archive-'));
  const stamp = /^contract: 1\.0\.(\d+)$/m.exec(read('workflow.yaml'))?.[1];
  const kept = join(folder, 'migration-backups');
  const files = existsSync(kept) ? readdirSync(kept, { recursive: true }) : [];
  return {
    versions: [stamp, ...PARTS.map(read), archives.join().replace('archive-', '')].map(Number),
    backups: files
      .filter((path) => path.endsWith('/old') && readFileSync(join(kept, path), 'utf8') === 'kept\n')
      .map((path) => path.split('/').at(-2)),
  };
}
