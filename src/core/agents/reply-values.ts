import { type Json, type LongIntegers, tryParseJson } from '../json/json.ts';
import { THINKING_TAGS } from './thinking.ts';

/** Something in a reply that is JSON, or was meant to be. */
export interface ReplyValue {
  /** Undefined if it does not parse. */
  value: Json | undefined;
  /** Whether the value is a code block or has its lines to itself, rather than being part of a sentence. */
  standsAlone: boolean;
  /** The sentence that leads up to it. */
  intro: string;
}

const OPENING = [
  `<(?<closing>/)?(?<tag>${THINKING_TAGS})>`,
  '^[ \\t]*(?<fence>`{3,}|~{3,})[ \\t]*(?<language>[\\w+-]*)[^`\\n]*\\n',
  String.raw`(?<nested>\{\s*(?:["'}]|\w+\s*:)|\[\s*["{[])`,
  String.raw`\[[^[\]{}"<]*\]`,
].join('|');
const MEANT_AS_JSON = /^\s*(\{\s*(["'}]|\w+\s*:)|\[\s*["{[])/;
const JSON_LANGUAGE = /^(json[c5]?)?$/i;
/** What may share a line with a value that stands alone: a label such as "Answer:", a tag, or the marks of inline code. */
const BEFORE = /^\s*(?:[*_#\s]*(?:final )?(?:answer|result|output|json)[*_]*:[*_\s]*|<\w+>\s*|`+(?:json)?\s*)?$/i;
const AFTER = /^\s*(?:<\/\w+>|`+)?\s*$/;
const LEAD_CHARS = 200;

/** Finds the JSON values in a reply, in order. Thinking blocks and code blocks in other languages are skipped. */
export function findJsonValues(reply: string, long: LongIntegers): ReplyValue[] {
  const opening = new RegExp(OPENING, 'gim');
  let values: ReplyValue[] = [];
  let proseFrom = 0;
  let thoughtUntil = 0;
  for (let match = opening.exec(reply); match; match = opening.exec(reply)) {
    const { closing, tag, fence, language = '', nested } = match.groups ?? {};
    const before = reply.slice(Math.max(proseFrom, match.index - LEAD_CHARS), match.index);
    const lineBefore = before.slice(before.lastIndexOf('\n') + 1);
    let end = opening.lastIndex;
    if (tag && closing) {
      values = [];
      thoughtUntil = end;
    } else if (tag) {
      const closed = find(reply, new RegExp(`</${tag}>`, 'gi'), end);
      // An unclosed tag in the middle of a line is only being mentioned, and does not start a thinking block.
      if (!closed && lineBefore.trim()) continue;
      end = closed?.end ?? reply.length;
      thoughtUntil = end;
    } else if (fence) {
      const closed = find(reply, new RegExp(`(?<!${fence[0]})${fence}+[ \\t\\r]*$`, 'gm'), end);
      const code = reply.slice(end, closed?.start);
      const value = tryParseJson(code, long);
      if (JSON_LANGUAGE.test(language) && (language || value !== undefined || MEANT_AS_JSON.test(code)))
        values.push({ value, standsAlone: true, intro: lastSentence(before) });
      end = closed?.end ?? reply.length;
    } else {
      if (nested) end = endOfBrackets(reply, match.index);
      const value = tryParseJson(reply.slice(match.index, end), long);
      if (!nested && value === undefined) continue;
      const [lineAfter = ''] = reply.slice(end, end + LEAD_CHARS).split('\n');
      const standsAlone = BEFORE.test(lineBefore) && AFTER.test(lineAfter);
      // A footnote or a check box, such as [1] or [ ], is valid JSON too.
      if (nested || standsAlone || match[0].includes(','))
        values.push({ value, standsAlone, intro: lastSentence(before) });
    }
    proseFrom = end;
    opening.lastIndex = end;
  }
  const rest = values.length === 0 && thoughtUntil > 0 ? tryParseJson(reply.slice(thoughtUntil), long) : undefined;
  return rest === undefined ? values : [{ value: rest, standsAlone: true, intro: '' }];
}

function find(text: string, pattern: RegExp, from: number): { start: number; end: number } | undefined {
  pattern.lastIndex = from;
  const match = pattern.exec(text);
  return match ? { start: match.index, end: pattern.lastIndex } : undefined;
}

/**
 * Finds where a bracketed value ends. An unclosed one runs to the next tag or fence, so that a nested value is not
 * taken for the whole.
 */
function endOfBrackets(text: string, start: number): number {
  const token = new RegExp(`"[^"\\\\\\n]*(?:\\\\.[^"\\\\\\n]*)*"|[{}[\\]]|</?${THINKING_TAGS}>|\`\`\``, 'gi');
  token.lastIndex = start;
  let depth = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [first = ''] = match[0];
    if ('<`'.includes(first)) return match.index;
    if ('{['.includes(first)) depth++;
    if ('}]'.includes(first) && --depth === 0) return token.lastIndex;
  }
  return text.length;
}

function lastSentence(prose: string): string {
  const sentences = prose.replace(/[\s`]+$/, '').split(/\n|(?<=[.!?])\s+(?=[A-Z])/);
  return sentences.at(-1) ?? '';
}
