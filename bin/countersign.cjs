#!/usr/bin/env node
// Node's default place for the cache is the temporary folder, where a step or another user could plant code. Inside
// dist/, the cache can be written only by someone who could change the code itself. Node 20 has no such cache.
require('node:module').enableCompileCache?.(`${__dirname}/../dist/compile-cache`);

require('../dist/cli.cjs')
  .main(process.argv.slice(2))
  .then((code) => {
    process.exitCode = code;
  });
