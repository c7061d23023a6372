import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, type TestProject, workflow } from '../support/project.ts';
import { ownPath } from '../support/real-agent.ts';

const SCRIPTED_AGENT = join(REPOSITORY, 'test', 'support', 'scripted-agent.mjs');
export const ECHO_SERVER = join(REPOSITORY, 'test', 'support', 'echo-server.mjs');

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

/** The settings of a scripted ACP agent. See scripted-agent.mjs for what its turn can use. */
export function scriptedAgent(onPrompt: string) {
  return { acp: [process.execPath, SCRIPTED_AGENT], env: { ON_PROMPT: onPrompt } };
}

/** The same under a profile's name, on a PATH that has no other agent. */
export function posingAs(p: TestProject, acp: 'codex' | 'gemini' | 'opencode', onPrompt: string) {
  p.env.PATH = ownPath(p);
  symlinkSync(SCRIPTED_AGENT, join(p.env.PATH, acp === 'codex' ? 'codex-acp' : acp));
  return { acp, env: { ON_PROMPT: onPrompt } };
}
