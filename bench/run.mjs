// `npm run bench` runs every benchmark in this folder; `npm run bench -- lobster memory` runs some.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';

const all = readdirSync(new URL('.', import.meta.url)).flatMap(
  (file) => /^(?!run\.|support\.)(.+)\.mjs$/.exec(file)?.[1] ?? [],
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Use one of: ${all.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
for (const name of chosen) {
  const { default: measure } = await import(`./${name}.mjs`);
  for (const { name: work, figure, target, met } of await measure()) {
    const verdict = target === undefined ? '' : met ? 'met' : 'MISSED';
    console.log(`${verdict.padEnd(6)}  ${work}: ${figure}${target === undefined ? '' : `; target ${target}`}`);
    if (verdict === 'MISSED') process.exitCode = 1;
  }
}
