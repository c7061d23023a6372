// Bundles the command line into dist/, with its editor schemas, its bytecode and the licences of what it holds.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildConsole, KEPT } from './build-console.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** Libraries that most commands never touch. Each gets its own bundle, read when it is first used. */
const LAZY = [
  '@hono/node-server',
  'csv-parse/sync',
  'hono',
  'marked',
  '@clack/prompts',
  '@modelcontextprotocol/server',
  '@modelcontextprotocol/server/stdio',
  'ajv',
  'ajv/dist/2020.js',
  'ajv-formats/dist/formats.js',
  'croner',
  'diff',
  're2js',
  'tinyglobby',
];

/** Entries that share their code with another in `LAZY`, and so its bundle. */
const PART_OF = { '@modelcontextprotocol/server/stdio': '@modelcontextprotocol/server' };

/** What takes an agent's turn, or serves a step behind a network list. Each runs in the sandbox, in a process of its own. */
const PROGRAMS = ['acp', 'model', 'ports', 'relay', 'tunnel'];

const bundleName = (library) => `vendor/${library.replace(/^@|\.js$/g, '').replaceAll('/', '-')}`;
const inputs = new Set();

const lazyLibraries = {
  name: 'lazy-libraries',
  setup(plugin) {
    plugin.onResolve({ filter: /^[^.]/ }, ({ path, importer }) =>
      LAZY.includes(path) && !importer.includes('node_modules') ? { path, namespace: 'lazy' } : undefined,
    );
    // An export loads the library when it is first read, so that even a static import costs nothing.
    plugin.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const names = Object.keys(await import(path));
      const library = `load(${JSON.stringify(bundleName(PART_OF[path] ?? path))})`;
      const getters = names
        .filter((name) => name !== 'default')
        .map((name) => `get ${JSON.stringify(name)}() { return ${library}[${JSON.stringify(name)}]; }`);
      return { contents: `module.exports = { ${getters.join(', ')} };` };
    });
  },
};

async function bundle(name, options) {
  const outfile = join(dist, `${name}.cjs`);
  const { metafile } = await build({
    absWorkingDir: root,
    outfile,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    lineLimit: 500,
    legalComments: 'none',
    loader: { '.css': 'text', '.md': 'text', '.sb': 'text', '.yaml': 'text', '.sh': 'text' },
    external: ['better-sqlite3'],
    define: { 'import.meta.url': '__fileUrl' },
    banner: { js: '"use strict";const __fileUrl=require("node:url").pathToFileURL(__filename).href;' },
    metafile: true,
    logLevel: 'warning',
    ...options,
  });
  for (const input of Object.keys(metafile.inputs)) inputs.add(input);
  // esbuild escapes text in strings, but not in regular expressions.
  const ascii = readFileSync(outfile, 'utf8').replace(
    /[\u0080-\uffff]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  writeFileSync(outfile, ascii);
}

function bundleLibrary(library) {
  const entries = LAZY.filter((entry) => (PART_OF[entry] ?? entry) === library);
  const required = entries.map((entry) => `require(${JSON.stringify(entry)})`);
  const exported = required.length > 1 ? `Object.assign({}, ${required.join(', ')})` : required[0];
  return bundle(bundleName(library), { stdin: { contents: `module.exports = ${exported};`, resolveDir: root } });
}

function writeLicences() {
  const folders = new Set([...inputs].flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(root, folder, file), 'utf8').trim()),
    ].join('\n\n');
  });
  writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (!KEPT.includes(name)) rmSync(join(dist, name), { recursive: true });
const [consoleLibraries] = await Promise.all([
  buildConsole(),
  bundle('launch', { entryPoints: ['src/launch.ts'] }),
  bundle('cli', { entryPoints: ['src/front/cli/main.ts'], plugins: [lazyLibraries] }),
  ...PROGRAMS.map((name) => bundle(`programs/${name}`, { entryPoints: [`src/programs/${name}/main.ts`] })),
  ...LAZY.filter((library) => !PART_OF[library]).map(bundleLibrary),
]);
for (const library of consoleLibraries) inputs.add(library);
writeLicences();
// The sandbox lays this over a file that must look empty.
writeFileSync(join(dist, 'blank'), '');
execFileSync(process.execPath, [join(root, 'scripts', 'warm-up.cjs')], { stdio: ['ignore', 'ignore', 'inherit'] });
