#!/usr/bin/env node
// Node's default place for the cache is the temporary folder, where a step or another user could plant code. Inside
// dist/, the cache can be written only by someone who could change the code itself. Node 20 has no such cache.
require('node:module').enableCompileCache?.(`${__dirname}/../dist/compile-cache`);

const { main, describeBug } = require('../dist/cli.cjs');

// Node's own report would quote a whole line of the bundle, and would name no source file.
process.on('uncaughtException', (error) => {
  process.stderr.write(describeBug(error));
  process.exit(1);
});

main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
