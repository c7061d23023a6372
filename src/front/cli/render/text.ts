import { stripVTControlCharacters } from 'node:util';
import { HIDDEN } from '../../../core/text/reveal.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { Style } from './style.ts';

/** Text that is left out if it is falsy, so that callers can write `condition && text`. */
export type OptionalText = string | false | null | undefined;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour is an escape sequence
const COLOUR = /\x1b\[[\d;]*m/g;

/**
 * Makes untrusted text safe for a terminal, by escaping the characters that could move the cursor, hide text or reorder
 * it.
 */
export function safe(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? unicodeEscape(character) : `\\x${code.toString(16).padStart(2, '0')}`;
  });
}

/** A program's output. Its colours are dropped, and a redrawn progress line becomes a line of its own. */
export function safeOutput(text: string): string {
  return safe(text.replace(COLOUR, '').replace(/\r(?!\n)/g, '\n'));
}

export function oneLine(text: string): string {
  return safeOutput(text)
    .replace(/\s+/g, (gap) => (/[\n\t]/.test(gap) ? ' ' : gap))
    .trim();
}

/** JSON that is safe on a terminal too: `JSON.stringify` escapes only the lowest control characters. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(HIDDEN, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

function widthOf(text: string): number {
  return [...stripVTControlCharacters(text)].length;
}

/** Aligned columns. The last is not padded, so it may be long. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** An indented table of values, each behind a dim label. */
export function labelled(rows: string[][], style: Style): string {
  return indent(table(rows.map(([label = '', value = '']) => [style.dim(label), value])));
}

export function section(title: string, body: string, style: Style): string {
  return `${style.bold(title)}\n${indent(body)}`;
}

export function paragraphs(...parts: OptionalText[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function lines(...parts: OptionalText[]): string {
  return parts.filter(Boolean).join('\n');
}

export function took({ duration_ms }: { duration_ms: number | null }): string {
  return duration_ms === null ? '' : formatDuration(duration_ms);
}
