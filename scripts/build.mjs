// Builds dist/: the command line, the programs that run in a sandbox, the console, and the licences of their libraries.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildConsole, CONSOLE_OUTPUTS } from './build-console.mjs';
import { bundleForNode } from './bundle.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** These take an agent's turn, or serve a step that has a network list. Each is one file, and runs in the sandbox. */
const PROGRAMS = ['acp', 'model', 'ports', 'relay', 'tunnel'];

function buildCommandLine() {
  return bundleForNode('src/front/cli/main.ts', {
    dir: dist,
    entryFileNames: 'cli.cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
    // What every command imports goes in one chunk. Each `await import()` gets chunks that are read only on use.
    codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] },
  });
}

function buildProgram(name) {
  const file = join(dist, 'programs', `${name}.cjs`);
  return bundleForNode(`src/programs/${name}/main.ts`, { file, codeSplitting: false });
}

function writeLicences(bundledFiles) {
  const libraries = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...libraries].map((library) => {
    const folder = resolve(root, library);
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  const text = [...new Set(notices)].sort().join(`\n\n${'-'.repeat(80)}\n\n`);
  writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), `${text}\n`);
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist))
  if (!CONSOLE_OUTPUTS.includes(name)) rmSync(join(dist, name), { recursive: true });
const bundled = await Promise.all([buildConsole(), buildCommandLine(), ...PROGRAMS.map(buildProgram)]);
writeLicences(bundled.flat());
// The sandbox mounts this over a file that must look empty.
writeFileSync(join(dist, 'blank'), '');
