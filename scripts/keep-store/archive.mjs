import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { postgresPrograms } from '../../test/support/postgres-server.mjs';

/**
 * Packs a project into test/store/released/, and returns the archive's path. It gains `answers.json`, with what each of
 * `reads` printed and the signals that its runs wait for. A Postgres store goes in as `store.sql`.
 */
export function keep(project, reads) {
  const { root, databaseUrl, awaitedSignals } = project;
  const answers = Object.fromEntries(reads.map((read) => [read, project.cli(...read.split(' '))]));
  project.write({ 'answers.json': { project: root, keptAt: Date.now(), answers, awaitedSignals } });
  if (databaseUrl) project.write({ 'store.sql': dump(databaseUrl) });

  const name = `${project.cli('--version').version}${databaseUrl ? '-postgres' : ''}.tar.gz`;
  const archive = fileURLToPath(new URL(`../../test/store/released/${name}`, import.meta.url));
  execFileSync('tar', ['-czf', archive, '--exclude=reserve', '--owner=0', '--group=0', '-C', root, '.']);
  return archive;
}

/** Older versions of psql do not know the `\restrict` lines that pg_dump writes. */
function dump(url) {
  const options = { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY };
  const sql = execFileSync(join(postgresPrograms(), 'pg_dump'), ['--no-owner', '--no-privileges', url], options);
  return sql.replace(/^\\(un)?restrict .*\n/gm, '');
}
