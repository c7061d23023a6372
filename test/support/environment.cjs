const { useClock } = require('./fake-clock.cjs');

/** Node's `homedir` and `tmpdir`, and programs such as git, read the process's environment and no other. */
function useEnvironment(env) {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  useClock(env.FAKE_CLOCK_FILE);
}

module.exports = { useEnvironment };
