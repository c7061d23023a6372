import type { Event } from '../journal/events.ts';
import { pathOf } from '../journal/events.ts';
import { isObject, type Json, type JsonObject } from '../json/json.ts';
import { textOf } from '../json/spelling.ts';
import { unicodePattern } from '../text/unicode-pattern.ts';
import { truncate } from '../text/words.ts';

const blanks = unicodePattern(String.raw`[\s\p{Cc}\p{Cs}]+`, 'g');
const loneSurrogate = unicodePattern(String.raw`^\p{Cs}`);

/** The values of one event that a search looks in. They come from the journal, where secrets are already masked. */
export interface SearchedValues {
  kind: 'input' | 'item' | 'error';
  /** The visit that they belong to. */
  path: string | null;
  /** One for each input or item. */
  lines: string[];
}

export function searchedValues(event: Event): SearchedValues | undefined {
  switch (event.type) {
    case 'run.created':
      return { kind: 'input', path: null, lines: describeInputs(event.inputs) };
    case 'run.preflighted':
      return { kind: 'input', path: null, lines: describeInputs(event.plan.inputs ?? {}) };
    case 'loop.listed':
      return { kind: 'item', path: event.path, lines: event.items.map(flatten) };
    case 'attempt.finished':
    case 'step.finished':
    case 'step.unreadable':
    case 'step.retried':
    case 'item.finished':
    case 'run.finished':
      return event.error ? { kind: 'error', path: pathOf(event), lines: [event.error] } : undefined;
    default:
      return undefined;
  }
}

/** Each input as `name=value`. */
export function describeInputs(inputs: JsonObject): string[] {
  return Object.entries(inputs).map(([name, value]) => `${name}=${flatten(value)}`);
}

/** A value without the quotes and escapes of JSON, so that it is found by the text that a person would type. */
function flatten(value: Json): string {
  if (Array.isArray(value)) return value.map(flatten).join(', ');
  return isObject(value) ? describeInputs(value as JsonObject).join(', ') : textOf(value);
}

/** The form in which text is stored and compared. A database cannot match a NUL, or store half a surrogate pair. */
export function foldForSearch(text: string): string {
  return plainLine(text).toLowerCase().replaceAll('ς', 'σ');
}

function plainLine(text: string): string {
  return text.normalize().replace(blanks(), ' ');
}

/** The words of a search, folded. Words in double quotes stay together. */
export function searchTerms(query: string): string[] {
  const terms = [...foldForSearch(query).matchAll(/["“]([^"”]*)["”]|[^ "“”]+/g)];
  return [...new Set(terms.map(([word, phrase = word]) => phrase.trim()).filter(Boolean))];
}

const CHARACTERS_BEFORE = 30;
const EXCERPT_CHARACTERS = 160;

/** The part of a line around the first place where it has a term. */
export function excerptAround(line: string, term: string): string {
  const start = foldForSearch(line).indexOf(term) - CHARACTERS_BEFORE;
  const rest = start > 0 ? `…${plainLine(line).slice(start).replace(loneSurrogate(), '')}` : plainLine(line);
  return truncate(rest, EXCERPT_CHARACTERS);
}
