import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Tool, tool } from 'ai';
import * as z from 'zod';
import { LIMITS } from '../../../core/limits.ts';
import { count, formatBytes } from '../../../core/text/words.ts';
import { excerpt } from '../../turn/excerpt.ts';

const path = z.string().describe('Absolute, or from the work folder');

export const readFile: Tool = tool({
  description: 'Read a text file. A long one comes a part at a time.',
  inputSchema: z.object({ path, from_line: z.int().min(1).optional() }),
  execute({ path, from_line = 1 }) {
    const lines = contentOf(path)
      .toString()
      .split(/(?<=\n)/);
    let part = '';
    let next = from_line - 1;
    do part += lines[next++] ?? '';
    while (next < lines.length && part.length + (lines[next]?.length ?? 0) <= LIMITS.toolOutputBytes);
    const more = next < lines.length ? `\n[${count(lines.length, 'line')} in all. Go on from line ${next + 1}.]` : '';
    return excerpt(part, LIMITS.toolOutputBytes) + more || '[Nothing is there.]';
  },
});

export const writeFile: Tool = tool({
  description: 'Write a whole file, and any folder that it needs.',
  inputSchema: z.object({ path, content: z.string() }),
  execute({ path, content }) {
    // Opening a pipe would block the process, and the turn could then not be stopped.
    if (statSync(path, { throwIfNoEntry: false })?.isFIFO()) throw new Error(`${path} is a pipe, not a file.`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return `Wrote ${resolve(path)}.`;
  },
});

export const editFile: Tool = tool({
  description: 'Replace one passage of a file. The passage must occur exactly once.',
  inputSchema: z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
  execute({ path, old_text, new_text }) {
    // Edit the bytes, so that the rest of the file is unchanged whatever its encoding.
    const content = contentOf(path);
    const inItsEndings = (text: string): Buffer =>
      Buffer.from(content.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
    const old = content.includes(old_text) ? Buffer.from(old_text) : inItsEndings(old_text);
    const at = content.indexOf(old);
    if (at < 0) throw new Error(`old_text is not in ${path}. Read the file, and copy the passage exactly.`);
    if (content.includes(old, at + 1)) throw new Error(`old_text is in ${path} more than once. Give more of it.`);
    const parts = [content.subarray(0, at), inItsEndings(new_text), content.subarray(at + old.length)];
    writeFileSync(path, Buffer.concat(parts));
    return `Edited ${resolve(path)}.`;
  },
});

function contentOf(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${path} is not a regular file. Look at it with run_command.`);
  if (stats.size > LIMITS.readBytes) throw new Error(`${path} is ${formatBytes(stats.size)}. Use run_command on it.`);
  const content = readFileSync(path);
  if (content.includes(0)) throw new Error(`${path} is not UTF-8 text. Use run_command on it.`);
  return content;
}
