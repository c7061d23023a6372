import { readFileSync } from 'node:fs';
import { workflow } from '../../support/project.ts';

/** What every scripted agent here starts with: its prompt, and a way to call a tool that prints the status and the reply. */
const PREAMBLE = `#!/bin/bash
prompt=$(cat)
call() { curl -sS -w '%{http_code}\\n' "$COUNTERSIGN_TURN_URL/tools/$1" -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -d "$2" | tr -d '\\n'; echo; }
`;

/** A project whose default agent is a script that stands in for a model. It may write `$SHARED`, which the test reads. */
export function withAgent(script: string, definition: object, { agent = {}, files = {} } = {}) {
  const p = workflow(definition, { 'bin/agent': PREAMBLE + script, 'shared/.keep': '', ...files });
  const env = { SHARED: p.path('shared') };
  return p.write({ 'countersign.yaml': { agents: { default: { command: './bin/agent', env, ...agent } } } });
}

/** An agent step that may write `$SHARED`. */
export function turn(id: string, keys = {}) {
  return { id, prompt: `Do ${id}.`, writes: ['../../shared'], ...keys };
}

/** One of the engine's records of each attempt at a step. */
export function recordsOf(step, name: string): string[] {
  return step.history.map(({ records }) => {
    const record = records.find((candidate) => candidate.name === name);
    return record ? readFileSync(record.path, 'utf8') : '';
  });
}

export const promptsOf = (step) => recordsOf(step, 'prompt.md');

/** What `call` printed in a step's last attempt. */
export function repliesOf(step) {
  const lines = recordsOf(step, 'stdout.log').at(-1).trim().split('\n');
  return lines.map((line) => ({ status: Number(line.slice(-3)), ...JSON.parse(line.slice(0, -3)) }));
}
