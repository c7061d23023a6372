import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Builds a script in this folder that calls the source directly. Gives the path of the program. */
export function bundle(name) {
  const outfile = at(`../../node_modules/.cache/bench/${name}.cjs`);
  buildSync({
    entryPoints: [at(`${name}.mjs`)],
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    loader: { '.md': 'text', '.yaml': 'text', '.sh': 'text', '.sb': 'text' },
    external: ['better-sqlite3'],
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    logLevel: 'error',
  });
  return outfile;
}
