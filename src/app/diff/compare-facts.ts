import { closeSync, readFileSync } from 'node:fs';
import { CountersignError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { decodeVerbatim } from '../../core/text/decode.ts';
import { count, formatBytes, truncate } from '../../core/text/words.ts';
import type { App } from '../app.ts';
import { openEvidence } from '../evidence/evidence-files.ts';
import { type Content, type Fact, shortHash } from './facts.ts';
import { textDiff } from './text-diff.ts';
import type { Change } from './views.ts';

const SHORT_CHARACTERS = 200;

type Reading = { text: string } | { whyNot: string };

/** Compares facts, and shows text diffs until their size together reaches a limit. */
export class FactComparer {
  readonly #app: App;
  readonly #masker: Masker;
  #bytesLeft: number;

  constructor(app: App, masker: Masker, diffBytes: number) {
    this.#app = app;
    this.#masker = masker;
    this.#bytesLeft = diffBytes;
  }

  changes(before: Fact[], after: Fact[]): Change[] {
    const keyOf = ({ aspect, name }: Fact): string => `${aspect} ${name}`;
    const [old, fresh] = [before, after].map((facts) => new Map(facts.map((fact) => [keyOf(fact), fact])));
    return [...new Map([...(fresh ?? []), ...(old ?? [])])].flatMap(([key, { aspect, name }]) => {
      const [from, to] = [old?.get(key)?.content, fresh?.get(key)?.content];
      if (this.#isSame(from, to)) return [];
      return [{ aspect, name, before: this.#summary(from), after: this.#summary(to), ...this.#details(from, to) }];
    });
  }

  #isSame(from: Content | undefined, to: Content | undefined): boolean {
    if (!from || !to) return false;
    if ('text' in from || 'text' in to) return 'text' in from && 'text' in to && from.text === to.text;
    if (from.hash === to.hash || !from.ownRun) return from.hash === to.hash;
    const [old, fresh] = [this.#read(from), this.#read(to)];
    return 'text' in old && 'text' in fresh && old.text === fresh.text;
  }

  #summary(content: Content | undefined): string | null {
    if (!content) return null;
    if ('text' in content) return truncate(this.#masker.text(content.text), SHORT_CHARACTERS);
    return `${formatBytes(content.bytes)}, ${shortHash(content.hash)}`;
  }

  #details(from: Content | undefined, to: Content | undefined): Pick<Change, 'diff' | 'note'> {
    if (isShort(from) && isShort(to)) return { diff: null, note: null };
    if (this.#bytesLeft <= 0) return { diff: null, note: 'Its lines are not shown, because so much else differs.' };
    const [old, fresh] = [this.#read(from), this.#read(to)];
    if ('whyNot' in old) return { diff: null, note: old.whyNot };
    if ('whyNot' in fresh) return { diff: null, note: fresh.whyNot };
    const isMasked = [from, to].some((content) => content && 'masked' in content && content.masked);
    if (old.text === fresh.text) return { diff: null, note: from && to ? 'They differ only in what is masked.' : null };
    const { text, linesLeftOut } = textDiff(old.text, fresh.text, LIMITS.runDiffLines);
    this.#bytesLeft -= text.length;
    const notes = [
      linesLeftOut > 0 && `The diff goes on for ${count(linesLeftOut, 'line')}.`,
      isMasked && 'Secrets are masked.',
    ];
    return { diff: text, note: notes.filter(Boolean).join(' ') || null };
  }

  #read(content: Content | undefined): Reading {
    if (!content || 'text' in content)
      return { text: this.#masker.text(content?.script?.source ?? content?.text ?? '') };
    let fd: number | undefined;
    try {
      const file = openEvidence(this.#app, content.path, content.path, content.masked);
      fd = file.fd as number;
      if (file.bytes > LIMITS.diffFileBytes)
        return { whyNot: `Its lines are not shown, because it is over ${formatBytes(LIMITS.diffFileBytes)}.` };
      const text = decodeVerbatim(readFileSync(fd));
      if (text.includes('\0')) return { whyNot: 'It is not text.' };
      return { text: this.#masker.text(content.ownRun ? text.replaceAll(content.ownRun, 'RUN') : text) };
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      return { whyNot: 'One of the files is missing from the evidence. "countersign audit" says which.' };
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }
}

function isShort(content: Content | undefined): boolean {
  if (content && 'script' in content && content.script?.source !== undefined) return false;
  return !content || ('text' in content && content.text.length <= SHORT_CHARACTERS && !content.text.includes('\n'));
}
