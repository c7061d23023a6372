// Builds dist/: the command line, the programs that run in a sandbox, the console, and the list of their libraries.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildConsole, CONSOLE_OUTPUTS } from './build-console.mjs';
import { bundleForNode } from './bundle.mjs';
import { billOfMaterials, librariesOf, licenceNotices } from './bundled-libraries.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** These take an agent's turn, or serve a step that has a network list. Each is one file, and runs in the sandbox. */
const PROGRAMS = ['acp', 'model', 'ports', 'relay', 'tunnel'];

/** The source loads this with `require` on first use. Rolldown would put it in the chunk that every command parses. */
const CEL = '@marcbachmann/cel-js';

function buildCel() {
  return bundleForNode(fileURLToPath(import.meta.resolve(CEL)), {
    file: join(dist, 'chunks/cel-js.cjs'),
    exports: 'named',
  });
}

/** What every command imports goes in `cli.cjs`. Each `await import()` gets chunks that are read only on use. */
function buildCommandLine() {
  return bundleForNode('src/front/cli/main.ts', {
    dir: dist,
    entryFileNames: 'cli.cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
    // An object with no prototype is a hash table, which takes the entry's thousand exports in linear time.
    intro: ({ isEntry }) => (isEntry ? 'exports = module.exports = Object.create(null);' : ''),
    paths: { [CEL]: './chunks/cel-js.cjs' },
  });
}

function buildProgram(name, entry = `src/programs/${name}/main.ts`) {
  const file = join(dist, 'programs', `${name}.cjs`);
  return bundleForNode(entry, { file, codeSplitting: false });
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist))
  if (!CONSOLE_OUTPUTS.includes(name)) rmSync(join(dist, name), { recursive: true });
const bundled = await Promise.all([
  buildConsole(),
  buildCommandLine(),
  buildCel(),
  ...PROGRAMS.map((name) => buildProgram(name)),
  buildProgram('watchdog', 'src/host/process/lease/watchdog.ts'),
]);
const libraries = librariesOf(bundled.flat());
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), licenceNotices(libraries));
writeFileSync(join(dist, 'sbom.cdx.json'), `${JSON.stringify(billOfMaterials(libraries), null, 2)}\n`);
// The sandbox mounts this over a file that must look empty.
writeFileSync(join(dist, 'blank'), '');
