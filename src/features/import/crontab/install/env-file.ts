import { appendFileSync, chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { encodingOf } from '../../../../core/text/decode.ts';
import { statOf } from '../../../../host/files/files.ts';
import type { Project } from '../../../../host/project/project.ts';
import { type Environment, Secrets } from '../../../../host/project/secrets.ts';
import { firstFree } from '../translate/names.ts';

/** Adds secrets to a project's `.env`. It never changes a value that is there: a second value gets a second name. */
export class EnvFile {
  readonly #project: Project;
  readonly #visible: Secrets;
  readonly #planned = new Map<string, string>();

  constructor(project: Project, environment: Environment) {
    this.#project = project;
    this.#visible = new Secrets(project, environment);
  }

  /** Reserves a name for a value. Nothing is written until `save`. */
  nameOf(wanted: string, value: string): string {
    const name = firstFree(
      wanted,
      '_',
      (each) => (this.#planned.get(each) ?? this.#visible.get(each) ?? value) === value,
    );
    this.#planned.set(name, value);
    return name;
  }

  /** Writes those of the reserved names that the file lacks, and keeps the file from git and from other users. */
  save(names: string[]): void {
    const { envFile, root } = this.#project;
    const saved = new Secrets(this.#project, {});
    const added = [...this.#planned].filter(([name, value]) => names.includes(name) && saved.get(name) !== value);
    if (added.length === 0) return;
    const ignore = join(root, '.gitignore');
    if (!statOf(ignore) || !/^\/?\.env\*?\r?$/m.test(readFileSync(ignore, 'utf8'))) appendLines(ignore, ['.env']);
    if (statOf(envFile)) chmodSync(envFile, statSync(envFile).mode & 0o770);
    const lines = added.map(([name, value]) => `${name}=${written(value)}`);
    appendLines(envFile, lines, 0o600);
  }
}

function written(value: string): string {
  return /^[\w./:@+=-]+$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

function appendLines(path: string, lines: string[], mode = 0o666): void {
  const before = statOf(path) ? readFileSync(path) : Buffer.alloc(0);
  const text = `${before.length === 0 || before.at(-1) === 0x0a ? '' : '\n'}${lines.join('\n')}\n`;
  const encoding = encodingOf(before);
  const bytes = Buffer.from(text, encoding.startsWith('utf-16') ? 'utf16le' : 'utf8');
  appendFileSync(path, encoding === 'utf-16be' ? bytes.swap16() : bytes, { mode, flush: true });
}
