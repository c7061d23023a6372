// Makes a process read the time from a file. The file holds the time that the test last set, and then how much of the
// way there was jumps rather than time passing. The machine's uptime follows only the time that passed.
const { readFileSync } = require('node:fs');
const os = require('node:os');

const real = { now: Date.now, uptime: os.uptime };
const bootedAt = Date.now() - os.uptime() * 1000;

/** With no file, the real clock is back. */
function useClock(file) {
  const read = () => readFileSync(file, 'utf8').trim().split(/ +/).map(Number);
  const uptime = () => {
    const [now, jumped = 0] = read();
    return (now - jumped - bootedAt) / 1000;
  };
  Date.now = file ? () => read()[0] : real.now;
  os.uptime = file ? uptime : real.uptime;
}

// A command in a process of its own gets this file preloaded.
useClock(process.env.FAKE_CLOCK_FILE);

module.exports = { useClock };
