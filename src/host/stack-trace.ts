import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { packagePath } from './package.ts';

/**
 * An error's stack, with each place in the bundle replaced by its source file and line. The source maps are read only
 * here, because Node's `--enable-source-maps` would read them at every start.
 */
export function stackOf(error: unknown): string {
  const stack = (error instanceof Error && error.stack) || String(error);
  const dist = packagePath('dist');
  return stack.replace(/^ +at .*$/gm, (frame) => {
    const start = frame.indexOf(dist);
    const [, file, line, column, end] = /^(.+\.cjs):(\d+):(\d+)(\)?)$/.exec(frame.slice(start)) ?? [];
    const place = start >= 0 && file && sourceOf(file, Number(line), Number(column));
    return place ? `${frame.slice(0, start)}${place}${end}` : frame;
  });
}

function sourceOf(file: string, line: number, column: number): string | undefined {
  try {
    const entry = new SourceMap(JSON.parse(readFileSync(`${file}.map`, 'utf8'))).findEntry(line - 1, column - 1);
    if (!('originalSource' in entry)) return undefined;
    return `${relative(packagePath(), resolve(dirname(file), entry.originalSource))}:${entry.originalLine + 1}`;
  } catch {
    // A map that cannot be read must not hide the error that is being reported.
    return undefined;
  }
}
