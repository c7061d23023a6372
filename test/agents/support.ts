import { readFileSync } from 'node:fs';
import { type TestProject, workflow } from '../support/project.ts';

/** A project whose one step, `work`, gives `agent` a turn. */
export function oneTurn(agent: object | undefined, step: object = {}, files = {}) {
  const p = workflow({ steps: [{ id: 'work', prompt: 'Write the forecast.', ...step }] }, files);
  return agent ? withAgent(p, agent) : p;
}

export function withAgent(p: TestProject, agent: object, settings: object = {}) {
  return p.write({ 'countersign.yaml': { agents: { default: agent }, ...settings } });
}

/** A record of a step's last attempt, as text. */
export function recordOf(step, name: string) {
  const record = step.history.at(-1).records.find((record) => record.name === name);
  return record ? readFileSync(record.path, 'utf8') : '';
}

export function traceOf(step) {
  return recordOf(step, 'trace.jsonl')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
