import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'vitest';
import { psql } from './postgres-server.mjs';
import { addSetting } from './settings.ts';

const { TEST_POSTGRES_URL: SERVER, TEST_POSTGRES_CLOCKS: CLOCKS } = process.env;

/** The scenario tests run twice. In the second pass, every project's store is a database of its own. */
export const ON_POSTGRES = SERVER !== undefined;

/** For what is about the SQLite file itself, about a project with no settings, or about a step that opens the store. */
export const sqliteTest = ON_POSTGRES ? Object.assign(() => {}, { for: () => () => {} }) : test;

export class TestDatabase {
  readonly #name = `t${randomUUID().replaceAll('-', '')}`;
  readonly url = SERVER + this.#name;
  /** Where the server reads the fake time. */
  readonly clockFile = join(CLOCKS, this.#name);

  constructor(template = 'blank', options = '') {
    psql(`${SERVER}postgres`, `create database ${this.#name} template ${template} ${options}`);
  }

  sql(text: string) {
    return psql(this.url, text);
  }

  /** Adds the store to whatever settings the test has written. */
  nameIn(settingsFile: string) {
    addSetting(settingsFile, 'store', { secret: 'DATABASE_URL' });
  }

  drop() {
    psql(`${SERVER}postgres`, `drop database ${this.#name} with (force)`);
  }
}
