import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ON_LADDER, PARTS, WORKFLOWS } from './fleet.mjs';

/** Every promise that the fleet has broken, once all has settled. */
export async function* faultsIn({ root, json, tag, rungs, acknowledged }) {
  const decisions = new Map((await json('inbox', '--all')).map((decision) => [decision.id, decision]));
  for (const [id, option] of acknowledged)
    if (decisions.get(id)?.option !== option) yield `The answer "${option}" to ${id} was acknowledged, and is lost.`;
  for (const { id, decided_by, decided_at, deadline } of decisions.values())
    if (decided_by?.kind === 'timer' && decided_at < deadline) yield `The timer of ${id} came early.`;

  const marks = WORKFLOWS.flatMap((name) => {
    const file = join(root, '.countersign/state', name, 'marks');
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  });
  for (const { id, workflow, status, error, steps, pulse, parent } of await json('runs', '--limit', '100000')) {
    if (status !== 'succeeded') yield `${workflow} ${id} is ${status}. ${error ?? ''}`;
    else if (!parent && pulse.status !== 'reviewed') yield `${workflow} ${id} was not reviewed: ${pulse.reason}`;
    const scripts = steps.filter(({ kind }) => kind === 'run');
    for (const { path, history } of scripts)
      if (history.slice(0, -1).some((attempt) => attempt.status !== 'interrupted')) yield `${id} repeated ${path}.`;
    const starts = marks.filter((mark) => mark.startsWith(id)).length;
    if (starts > scripts.reduce((sum, { attempts }) => sum + attempts, 0)) yield `${id} ran a step off the record.`;
  }

  for (const name of ON_LADDER) {
    const read = (...path) => readFileSync(join(root, 'workflows', name, ...path), 'utf8').trim();
    if (
      PARTS.some((part) => read(part) !== String(rungs)) ||
      !read('workflow.yaml').startsWith(`contract: 1.0.${rungs}\n`)
    )
      yield `${name} is not wholly on the last contract.`;
    const kept = join(root, 'workflows', name, 'migration-backups');
    const backups = existsSync(kept) ? readdirSync(kept) : [];
    for (let n = 1; n <= rungs; n++) {
      const isKept = (backup) => existsSync(join(kept, backup, `archive-${n - 1}/old`));
      if (!backups.some(isKept)) yield `${name} has no backup of what rung ${n} removed.`;
    }
  }

  const left = String(execFileSync('ps', ['-eo', 'pid=,args='])).split('\n');
  for (const line of left.filter((process) => process.includes(tag))) yield `A process is left: ${line.trim()}`;
  for (const { place, problem } of (await json('audit')).damage) yield `Audit: ${place}: ${problem}`;
}
