import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { alternate, runOf } from './support.mjs';

const TURNS = 5;
const TARGET_MS = 50;

/** What the sandbox and a network list add to a turn that does next to nothing, against `sandbox: off`. */
export default async function confinement() {
  const model = spawn(process.execPath, [fileURLToPath(new URL('jobs/instant-model.mjs', import.meta.url))]);
  try {
    const port = Number(String(await once(model.stdout, 'data')));
    const network = ['api.example.com'];
    return [
      // Any address but 127.0.0.1 is reached through the proxy, as a provider is.
      added('a model agent', { model: 'one', base_url: `http://127.0.0.2:${port}/v1` }, { network }),
      added('a command agent', { command: 'echo Done.' }, {}),
      added('a command agent behind a list', { command: 'echo Done.' }, { network }),
    ];
  } finally {
    model.kill();
  }
}

function added(name, agent, limits) {
  const workflow = { steps: Array.from({ length: TURNS }, () => ({ prompt: 'Say that it is done.' })) };
  const sides = [
    runOf(workflow, { sandbox: 'required', agents: { default: { ...agent, ...limits } } }),
    runOf(workflow, { sandbox: 'off', agents: { default: agent } }),
  ];
  const [confined, free] = alternate(sides).map((ms) => ms / TURNS);
  return {
    name: `What confinement adds to a turn of ${name}`,
    figure: `${(confined - free).toFixed(0)} ms (${confined.toFixed(0)} ms against ${free.toFixed(0)} ms)`,
    target: `at most ${TARGET_MS} ms`,
    met: confined - free <= TARGET_MS,
  };
}
