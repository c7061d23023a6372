import { parse } from 'csv-parse/browser/esm/sync';
import { lexer, type Token } from 'marked';

const PARSERS = {
  markdown: (text: string): Token[] => [...lexer(text)],
  csv: (text: string): string[][] =>
    parse(text, { relax_column_count: true, relax_quotes: true, delimiter: delimiterOf(text) }),
  tsv: (text: string): string[][] => parse(text, { relax_column_count: true, quote: false, delimiter: '\t' }),
};

/** Where the comma is the decimal mark, a spreadsheet saves CSV with semicolons. */
function delimiterOf(text: string): string {
  const [header = ''] = text.replace(/"[^"]*"/g, '').split('\n', 1);
  return header.split(';').length > header.split(',').length ? ';' : ',';
}

export type Parsed = { [Format in keyof typeof PARSERS]: ReturnType<(typeof PARSERS)[Format]> };

self.onmessage = ({ data: { format, text } }: MessageEvent<{ format: keyof Parsed; text: string }>) => {
  try {
    postMessage(PARSERS[format](text.replace(/^\ufeff/, '')));
  } catch {
    postMessage(null);
  }
};
