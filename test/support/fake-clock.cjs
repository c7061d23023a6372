// Preloaded into the command line under test. The time is whatever the test last wrote to a file.
const { readFileSync } = require('node:fs');

const file = process.env.FAKE_CLOCK_FILE;
Date.now = () => Number(readFileSync(file, 'utf8'));
