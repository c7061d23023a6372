import { truncate } from '../text/words.ts';
import { tryParseJson } from './json.ts';

const TOKEN = /\s*("(?:[^"\\\n]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|[[\]{}:,]|[^\s[\]{}:,]+)/gy;

type Wanted = 'value' | 'key' | 'colon' | 'more';

/**
 * Says where text stops being valid JSON, and what was expected there. The message of `JSON.parse` is not used, because
 * it differs between versions of Node and often has no position.
 */
export function jsonFault(text: string): string {
  const closers: string[] = [];
  let wanted: Wanted = 'value';
  let previous = '';
  for (const { index, 0: spaced, 1: token = '' } of text.matchAll(TOKEN)) {
    const closer = closers.at(-1);
    const isScalar = tryParseJson(token) !== undefined;
    if (token === closer && (wanted === 'more' || previous === '[' || previous === '{')) {
      closers.pop();
      wanted = 'more';
    } else if (wanted === 'value' && (token === '[' || token === '{')) {
      closers.push(token === '[' ? ']' : '}');
      wanted = token === '[' ? 'value' : 'key';
    } else if (wanted === 'value' && isScalar) wanted = 'more';
    else if (wanted === 'key' && isScalar && token.startsWith('"')) wanted = 'colon';
    else if (wanted === 'colon' && token === ':') wanted = 'value';
    else if (wanted === 'more' && closer && token === ',') wanted = closer === ']' ? 'value' : 'key';
    else {
      const place = index + spaced.length - token.length + 1;
      return `at character ${place} it has ${truncate(token, 20)}, and needs ${describe(wanted, closer)}`;
    }
    previous = token;
  }
  return `it ends after character ${text.trimEnd().length}, and needs ${describe(wanted, closers.at(-1))}`;
}

function describe(wanted: Wanted, closer: string | undefined): string {
  if (wanted === 'more') return closer ? `a "," or the closing "${closer}"` : 'nothing more';
  return { value: 'a value, with any text in double quotes', key: 'a key in double quotes', colon: 'a ":"' }[wanted];
}
