// Checks that each feature can be deleted: it removes one from a scratch copy of the source, and type-checks the rest.
// The import rules cannot show this, because `declare module` lets code use a feature's fields without importing it.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const root = fileURLToPath(new URL('..', import.meta.url));
const compiler = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript-7/package.json')));

/** Each of these has a folder for every feature. */
const FOLDERS = ['src/features', 'src/front/features', 'web/features'];
const LISTS = ['src/app/features.ts', 'src/front/features.ts', 'web/features.ts'];

/** The console imports the types of most of src/, so checking both together takes half the time of checking each. */
const TSCONFIG = { extends: './web/tsconfig.json', include: ['src', 'web'] };

/** Removes a feature's import from a list, and the imported name from the list's array. */
function removeFromList(file, feature) {
  const source = readFileSync(file, 'utf8');
  const [line, name] = new RegExp(`^import \\{ (\\w+) \\} from '.*/features/${feature}/.*\\n`, 'm').exec(source) ?? [];
  if (line) writeFileSync(file, source.replace(line, '').replace(new RegExp(`\\b${name}(,|(?=\\]))`, 'g'), ''));
}

async function checkWithout(feature) {
  const copy = mkdtempSync(join(tmpdir(), 'countersign-features-'));
  try {
    for (const path of ['src', 'web', 'tsconfig.json']) cpSync(join(root, path), join(copy, path), { recursive: true });
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
    writeFileSync(join(copy, 'check.json'), JSON.stringify(TSCONFIG));
    for (const folder of FOLDERS) rmSync(join(copy, folder, feature), { recursive: true, force: true });
    for (const list of LISTS) removeFromList(join(copy, list), feature);
    // The features are checked side by side, and a compiler's threads would each repeat part of its work.
    await promisify(execFile)(process.execPath, [compiler, '-p', 'check.json', '--singleThreaded'], { cwd: copy });
    console.log(`The product compiles without ${feature}.`);
  } catch (error) {
    console.error(`The product does not compile without ${feature}:\n${error.stdout || error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(copy, { recursive: true });
  }
}

const named = process.argv.slice(2);
await Promise.all((named.length > 0 ? named : readdirSync(join(root, 'src/features'))).map(checkWithout));
