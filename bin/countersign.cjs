#!/usr/bin/env node
require('../dist/launch.cjs')
  .load('cli')
  .main(process.argv.slice(2))
  .then((code) => {
    process.exitCode = code;
  });
