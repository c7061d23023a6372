import { lexer, type Token } from 'marked';
import { shownTable } from '../../lib/core-tables.ts';

const PARSERS = {
  markdown: (text: string): Token[] => [...lexer(text)],
  table: shownTable,
};

export type Parsed = { [Format in keyof typeof PARSERS]: ReturnType<(typeof PARSERS)[Format]> };

self.onmessage = ({ data: { format, text } }: MessageEvent<{ format: keyof Parsed; text: string }>) => {
  try {
    postMessage(PARSERS[format](text.replace(/^\ufeff/, '')));
  } catch {
    postMessage(null);
  }
};
