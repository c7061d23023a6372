import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { TestContext } from 'vitest';
import { TEST_ENVIRONMENT } from './commands.ts';

export const has = (program: string) => spawnSync(program, ['--version']).status === 0;

/** Skips a test on a machine that lacks a system package. CI installs them all, so there it fails instead. */
export function needs({ skip }: TestContext, isThere: boolean, what: string) {
  if (isThere) return;
  if (TEST_ENVIRONMENT.CI) throw new Error(`CI must provide ${what}.`);
  skip(`This test needs ${what}.`);
}

/** A folder of other people's data, which is kept beside the repository and not in it. */
export function outsideData({ skip }: TestContext, name: string) {
  const folder = fileURLToPath(new URL(`../../../shared/data/${name}`, import.meta.url));
  if (!existsSync(folder)) skip(`The outside data set "${name}" is not at ${folder}.`);
  return folder;
}
