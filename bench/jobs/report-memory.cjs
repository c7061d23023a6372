// Preloaded into a server that has `--expose-gc`. On SIGUSR2 it collects its garbage, and prints what is left.
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const files = require('node:fs').readdirSync('/proc/self/fd').length;
  console.log(JSON.stringify({ live: heapUsed + external, rss, files }));
});
