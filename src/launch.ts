import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const loaded = new Map<string, { exports: unknown; script: Script }>();

/**
 * Loads one of the bundles in `dist/`, with the bytecode that the build saved for it. Compiling is otherwise most
 * of a short command's time. V8 ignores bytecode from another version of Node, which costs only that time.
 */
export function load(name: string): unknown {
  const known = loaded.get(name);
  if (known) return known.exports;
  const filename = join(__dirname, `${name}.cjs`);
  // The build writes bundles in ASCII, which is quicker to read and takes half the memory.
  const source = `(function (module, exports, require, __filename, load) {${readFileSync(filename, 'latin1')}\n})`;
  const script = new Script(source, { filename, cachedData: readBytecode(name) });
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(filename), filename, load);
  loaded.set(name, { exports: module.exports, script });
  return module.exports;
}

/** For the build: the bytecode of each bundle, as far as this process has run it. */
export function bytecode(): Map<string, Buffer> {
  return new Map([...loaded].map(([name, { script }]) => [name, script.createCachedData()]));
}

function readBytecode(name: string): Buffer | undefined {
  try {
    return readFileSync(join(__dirname, `${name}.${process.versions.v8}.bytecode`));
  } catch {
    return undefined;
  }
}
