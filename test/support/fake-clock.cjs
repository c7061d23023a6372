// Preloaded into the command line under test. A file holds the time that the test last set, and then how much of the
// way there was jumps rather than time passing. The machine's uptime follows only the time that passed.
const { readFileSync } = require('node:fs');
const os = require('node:os');

const file = process.env.FAKE_CLOCK_FILE;
const bootedAt = Date.now() - os.uptime() * 1000;
const read = () => readFileSync(file, 'utf8').trim().split(/ +/).map(Number);

Date.now = () => read()[0];
os.uptime = () => {
  const [now, jumped = 0] = read();
  return (now - jumped - bootedAt) / 1000;
};
