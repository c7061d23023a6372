import { fileURLToPath } from 'node:url';
import { bundleForNode } from '../../scripts/bundle.mjs';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Builds a script in this folder that calls the source directly. Gives the path of the program. */
export async function bundle(name) {
  const file = at(`../../dist/bench/${name}.cjs`);
  await bundleForNode(at(`${name}.mjs`), { file, codeSplitting: false });
  return file;
}
