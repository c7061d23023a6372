// Writes the pages of docs/reference/ that are generated from the schemas, the commands and the routes.
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { bundleForNode } from './bundle.mjs';

// The pages import the TypeScript source, which Node 20 cannot load until it is bundled.
const file = fileURLToPath(new URL('../dist/reference.cjs', import.meta.url));
await bundleForNode('scripts/reference/pages.mjs', { file, codeSplitting: false, sourcemap: false });
const { generatedPages } = createRequire(import.meta.url)(file);
rmSync(file);

for (const [path, text] of Object.entries(await generatedPages()))
  writeFileSync(new URL(`../${path}`, import.meta.url), text);
