import { readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { keepOnlyLines } from './source-maps.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** Lets the source import a prompt or a shell script as text, with the `?raw` that Vite and Vitest understand. */
const rawImports = {
  name: 'raw-imports',
  load: {
    filter: { id: /\?raw$/ },
    handler: (id) => ({ code: readFileSync(id.replace(/\?raw$/, ''), 'utf8'), moduleType: 'text' }),
  },
};

/** If node_modules is a link, the folder that it leads to must not be named in a source map. */
function pathInPackage(source, mapFile) {
  const inLibrary = /node_modules\/.*/.exec(source)?.[0];
  return inLibrary ? relative(dirname(mapFile), resolve(root, inLibrary)) : source;
}

/**
 * Bundles a program for Node with its libraries, except the package's `dependencies`, which npm installs beside it,
 * and those that `output.paths` says are in another file.
 * `output` is Rolldown's option of that name. Returns the paths of the files that went into the bundle.
 */
export async function bundleForNode(input, output) {
  const { output: chunks } = await build({
    cwd: root,
    input,
    platform: 'node',
    // The entry then holds all that it imports, and exports what the other chunks need from it. That loads fastest.
    preserveEntrySignatures: 'allow-extension',
    external: [...Object.keys(dependencies), ...Object.keys(output.paths ?? {})],
    resolve: {
      mainFields: ['module', 'main'],
      // This is the same library as ES modules, which bundle into code that loads faster than its CommonJS build.
      alias: { yaml: `${root}node_modules/yaml/browser/index.js` },
    },
    transform: { target: 'node20.19' },
    plugins: [rawImports],
    checks: { pluginTimings: false, ineffectiveDynamicImport: false },
    output: {
      // Node loads CommonJS faster than it loads ES modules.
      format: 'cjs',
      strict: true,
      dynamicImportInCjs: false,
      comments: false,
      sourcemap: true,
      sourcemapExcludeSources: true,
      sourcemapPathTransform: pathInPackage,
      // Functions and classes keep their names, so that a stack trace can be read.
      minify: {
        mangle: { keepNames: true },
        compress: { keepNames: { function: true, class: true } },
        codegen: { asciiOnly: true },
      },
      ...output,
    },
  });
  const folder = output.dir ?? dirname(output.file);
  for (const { fileName } of chunks) if (fileName.endsWith('.map')) keepOnlyLines(join(folder, fileName));
  return chunks.flatMap(({ moduleIds = [] }) => moduleIds);
}
