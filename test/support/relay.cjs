// Preloaded in a network namespace that has only loopback: `RELAYED` maps its ports to the test's Unix sockets.
const { connect, createServer } = require('node:net');

const relayed = JSON.parse(process.env.RELAYED ?? '{}');
delete process.env.RELAYED;

for (const [port, path] of Object.entries(relayed)) {
  const server = createServer((inner) => {
    const outer = connect(path);
    inner.unref().on('error', () => outer.destroy());
    outer.unref().on('error', () => inner.destroy());
    inner.pipe(outer).pipe(inner);
  });
  server.listen(Number(port), '127.0.0.1').unref();
}
