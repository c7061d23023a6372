import { reveal } from '../../lib/core.ts';

export interface StyledText {
  text: string;
  className: string | undefined;
}

const COLOURS = ['quiet', 'bad', 'good', 'warn', 'info', 'info', 'info'];
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what a terminal's sequences are made of.
const SEQUENCE = /\x1b(?:\[([0-?]*)[ -/]*([@-~])|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])/;

/** Splits a log by its ANSI colours. Other escape sequences are dropped, so a step cannot overwrite what it printed. */
export function parseAnsi(log: string): StyledText[] {
  const parts = log.replace(/\r+\n?/g, '\n').split(SEQUENCE);
  const spans: StyledText[] = [];
  let className: string | undefined;
  for (let index = 0; index < parts.length; index += 3) {
    const [text, codes = '', command] = parts.slice(index, index + 3);
    if (text) spans.push({ text: reveal(text), className });
    if (command !== 'm') continue;
    for (const code of codes
      .replace(/\b[34]8;(5;\d+|2;\d+;\d+;\d+)/g, '39')
      .split(';')
      .map(Number)) {
      if (code === 0 || code === 39) className = undefined;
      else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) className = COLOURS[code % 10];
    }
  }
  return spans;
}
