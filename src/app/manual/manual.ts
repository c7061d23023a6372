import { readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { CountersignError } from '../../core/errors.ts';
import { suggest, truncate } from '../../core/text/words.ts';
import { statOf } from '../../host/files/files.ts';
import { packagePath } from '../../host/package.ts';
import { allEditorSchemas } from '../init/init.ts';

const TYPES: Record<string, string> = {
  '.md': 'text/markdown',
  '.json': 'application/json',
  '.yaml': 'application/yaml',
};
/** Hidden files are left out, because an example that has been run where it lies has a store, and may have secrets. */
const NOT_SERVED = /(^|\/)(\.|node_modules\/|__pycache__\/)|\.png$/;
const SEARCHED_FOLDERS = ['', 'docs/', 'docs/reference/', 'docs/guides/', 'schemas/'];

export interface ManualFile {
  /** Such as `docs/reference/workflows.md`, `schemas/workflow.schema.json` or `examples/daily-feed/README.md`. */
  name: string;
  mimeType: string;
  read(): string;
}

/** The files that teach the format, as this version has them: the manual's pages, the schemas and the examples. */
export async function manualFiles(): Promise<ManualFile[]> {
  const schemas = Object.entries(await allEditorSchemas()).map(([name, schema]) =>
    manualFile(`schemas/${name}`, () => JSON.stringify(schema)),
  );
  return [...packaged('docs'), ...schemas, ...packaged('examples')];
}

/** Takes a file's whole name, or a page's or a schema's short one, such as `workflows` or `workflow.schema.json`. */
export async function findManualFile(typed: string): Promise<ManualFile> {
  const files = await manualFiles();
  const meant = SEARCHED_FOLDERS.flatMap((folder) => [`${folder}${typed}`, `${folder}${typed}.md`]);
  const found = files.find(({ name }) => meant.includes(name));
  if (found) return found;
  const names = files.map(({ name }) => name);
  throw new CountersignError('not_found', `The manual has no file "${truncate(typed, 100)}".`, {
    hint: suggest(typed, names),
  });
}

function packaged(folder: string): ManualFile[] {
  return readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => !NOT_SERVED.test(path) && statOf(packagePath(folder, path))?.isFile())
    .sort()
    .map((path) => manualFile(`${folder}/${path}`, () => readFileSync(packagePath(folder, path), 'utf8')));
}

function manualFile(name: string, read: () => string): ManualFile {
  return { name, mimeType: TYPES[extname(name)] ?? 'text/plain', read };
}
