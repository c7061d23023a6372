import type { Json } from '../../core/json/json.ts';
import { comparableJson } from '../../core/json/spelling.ts';
import type { Fingerprint } from '../../core/runs/evidence.ts';
import type { Change } from './views.ts';

/** Something about a run or a step that can be compared: text from the journal, or a file of evidence. */
export type Content = { text: string; script?: Script } | EvidenceContent;

/** A version of a code file. A run keeps only its hash, so `source` is set only if that version was found elsewhere. */
export interface Script {
  path: string;
  hash: string;
  source?: string;
}

export interface EvidenceContent extends Fingerprint {
  /** The copy that may be shown. */
  path: string;
  masked: boolean;
  /** For a file that names the run's own folders, the run's id. It differs in every run, so it is not compared. */
  ownRun?: string;
}

export interface Fact extends Pick<Change, 'aspect' | 'name'> {
  content: Content;
}

/** A fact for each value. One that is null or undefined is left out. */
export function textFacts(aspect: Fact['aspect'], values: Record<string, string | number | null | undefined>): Fact[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : [{ aspect, name, content: { text: String(value) } }],
  );
}

export function jsonFacts(aspect: Fact['aspect'], prefix: string, values: Record<string, Json> = {}): Fact[] {
  return Object.entries(values).map(([name, value]) => {
    const text = typeof value === 'string' && value.includes('\n') ? value : comparableJson(value, '  ');
    return { aspect, name: prefix + name, content: { text } };
  });
}

/** Code is recorded only by its hash, of which the start is enough to tell versions apart. */
export function shortHash(hash: string | null): string | null {
  return hash && `sha256 ${hash.slice(0, 12)}`;
}
