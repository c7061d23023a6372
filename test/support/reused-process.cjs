// Runs one command after another, as its parent sends them.
const { EventEmitter } = require('node:events');
const { main } = require('../../dist/cli.cjs');
const { useEnvironment } = require('./environment.cjs');

let surroundings;

async function run({ args, cwd, env }) {
  const { stdin, stdout, stderr } = process;
  surroundings = Object.assign(new EventEmitter(), { stdin, stdout, stderr, env, cwd: () => cwd });
  useEnvironment(env);
  const code = await main(args, surroundings);
  surroundings = undefined;
  // The exit code ends each stream, so the parent knows that it has read all of the command's output.
  for (const stream of [stdout, stderr]) stream.write(`\0exit ${code}\0`);
}

/** A command that does not listen for the signal dies of it, as it would in a process of its own. */
function deliver(signal) {
  if (surroundings && !surroundings.emit(signal)) process.kill(process.pid, signal);
}

process.on('message', (message) => (message.signal ? deliver(message.signal) : run(message)));
process.on('disconnect', () => process.exit());
