import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Pg from 'pg';
import type { PgBoss } from 'pg-boss';
import { CountersignError } from '../../../core/errors.ts';
import { isNodeAtLeast } from '../../package.ts';

const OLDEST_NODE = '22.12';

/**
 * The optional peer dependencies, installed beside Countersign or in the project. pg-boss is slow to load, so it is
 * loaded on demand.
 */
export interface Libraries {
  pg: typeof Pg;
  loadBoss(): typeof PgBoss;
}

/** Throws if this version of Node is too old for pg-boss. */
export function requireNewerNode(): void {
  if (!isNodeAtLeast(OLDEST_NODE)) {
    throw new CountersignError(
      'host',
      `A Postgres store needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}.`,
      { code: 'old_node', hint: 'Install a newer Node, or remove "store" from countersign.yaml to use SQLite.' },
    );
  }
}

export function findLibraries(projectRoot: string): Libraries {
  const [pg, boss] = ['pg', 'pg-boss'].map((name) => locate(name, projectRoot)) as [string, string];
  const load = createRequire(import.meta.url);
  return { pg: load(pg), loadBoss: () => load(boss).PgBoss };
}

function locate(name: string, projectRoot: string): string {
  for (const from of [import.meta.url, join(projectRoot, 'package.json')]) {
    try {
      return createRequire(from).resolve(name);
    } catch {}
  }
  throw new CountersignError('host', `A Postgres store needs the package ${name}, which is not installed.`, {
    code: 'no_postgres_library',
    hint: 'Run "npm install pg@8 pg-boss@12" in the project, or with -g if Countersign is installed globally.',
  });
}
