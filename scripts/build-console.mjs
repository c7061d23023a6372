// Builds web/ into dist/web with Vite, unless nothing that it is made from has changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { libraryFolder } from './bundled-libraries.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const source = join(root, 'web');
const outDir = join(root, 'dist', 'web');
const stampFile = `${outDir}.json`;

/** The entries of dist/ that the next build can use again. */
export const CONSOLE_OUTPUTS = ['web', 'web.json'];

/** Returns the folders of the libraries that went into the console. */
export async function buildConsole() {
  const hash = hashOfSources();
  const stamp = existsSync(stampFile) && existsSync(outDir) && JSON.parse(readFileSync(stampFile, 'utf8'));
  if (stamp.hash === hash) return stamp.libraries;
  rmSync(stampFile, { force: true });

  const found = new Set();
  const noteLibraries = () => ({
    name: 'note-libraries',
    generateBundle(_, bundle) {
      for (const { moduleIds = [] } of Object.values(bundle)) for (const id of moduleIds) found.add(libraryFolder(id));
    },
  });
  // Vite takes this over its own mode, and a test runner sets it.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({
    root: source,
    configFile: false,
    logLevel: 'warn',
    plugins: [noteLibraries()],
    // The table reader is shared with the server, and its parser has a separate build for browsers.
    resolve: { alias: { 'csv-parse/sync': 'csv-parse/browser/esm/sync' } },
    worker: { format: 'es', plugins: () => [noteLibraries()] },
    build: {
      outDir,
      emptyOutDir: true,
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      // Each has light-dark(), which the tokens are written in.
      cssTarget: ['chrome123', 'firefox126', 'safari17.5'],
      rolldownOptions: {
        checks: { pluginTimings: false },
        // A library's "use client" is for servers that render React.
        onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log),
      },
    },
  });
  const libraries = [...found].filter(Boolean).sort();
  writeFileSync(stampFile, JSON.stringify({ hash, libraries }));
  return libraries;
}

function hashOfSources() {
  const files = [source, join(root, 'src', 'core')].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const hash = createHash('sha256');
  for (const file of [...files.sort(), join(root, 'package-lock.json'), fileURLToPath(import.meta.url)])
    if (statSync(file, { throwIfNoEntry: false })?.isFile())
      hash.update(`${relative(root, file)}\0`).update(readFileSync(file));
  return hash.digest('hex');
}
