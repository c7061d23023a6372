// Runs check-package.mjs on a tarball and on a git URL, with each Node that is named. It takes some minutes.
//
//   node scripts/check-installs.mjs NODE[=BINDING]...
//
// The tarball is packed from this checkout, and the git URL is its last commit. BINDING is a better_sqlite3.node that
// was built for that Node, which saves compiling one at each install.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const nodes = process.argv.slice(2).map((word) => word.split('='));
if (nodes.length === 0) {
  console.error('Name the path of each Node to check: node scripts/check-installs.mjs NODE[=BINDING]...');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'countersign-installs-'));
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
const packed = execFileSync('npm', ['pack', '--loglevel=error', '--pack-destination', scratch], { cwd: root });
const tarball = join(scratch, String(packed).trim().split('\n').at(-1));

for (const [node, binding] of nodes) {
  for (const source of [tarball, `git+${pathToFileURL(root)}`]) {
    const args = [join(root, 'scripts/check-package.mjs'), ...(binding ? ['--binding', binding] : []), source];
    const { status, error } = spawnSync(node, args, { stdio: 'inherit' });
    if (status === 0) continue;
    console.error(`Failed with ${node}: ${error?.message ?? source}`);
    process.exitCode = 1;
  }
}
