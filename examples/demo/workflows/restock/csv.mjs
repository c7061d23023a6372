import { readFileSync } from 'node:fs';

/** The rows of one of this shop's exports, which never quote a cell. */
export function readRows(path) {
  const [header, ...rows] = readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  return rows.map((cells) => Object.fromEntries(header.map((name, column) => [name, cells[column]])));
}
