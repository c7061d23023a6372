import { parse } from 'csv-parse/browser/esm/sync';
import { lexer, type Token } from 'marked';

const PARSERS = {
  markdown: (text: string): Token[] => [...lexer(text)],
  csv: (text: string): string[][] => parse(text, { relax_column_count: true, relax_quotes: true }),
  tsv: (text: string): string[][] => parse(text, { relax_column_count: true, quote: false, delimiter: '\t' }),
};

export type Parsed = { [Format in keyof typeof PARSERS]: ReturnType<(typeof PARSERS)[Format]> };

self.onmessage = ({ data: { format, text } }: MessageEvent<{ format: keyof Parsed; text: string }>) => {
  try {
    postMessage(PARSERS[format](text.replace(/^\ufeff/, '')));
  } catch {
    postMessage(null);
  }
};
