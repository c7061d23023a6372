/** A place in the source, with the file named from the source folder. */
export interface Origin {
  file: string;
  line: number;
}

/** `changed`: it behaves differently. `dropped`: it was not carried over. `check`: it needs a look. `error`: nothing was written. */
export type NoteKind = 'changed' | 'dropped' | 'check' | 'error';

const KINDS = {
  'gate-hardened': 'changed',
  'timer-raised': 'changed',
  'reviews-inferred': 'changed',
  'way-back': 'changed',
  'option-stops': 'changed',
  'note-required': 'changed',
  'consent-linked': 'changed',
  'left-to-agent': 'changed',
  'loop-limit': 'changed',
  'planning-folder': 'changed',
  'child-run': 'changed',
  'fan-out': 'changed',
  appended: 'changed',
  renamed: 'changed',
  'headless-rule': 'dropped',
  'server-only': 'dropped',
  'absent-technique': 'dropped',
  'unknown-key': 'dropped',
  'same-name': 'dropped',
  'no-effect': 'check',
  'unbacked-consent': 'check',
  'unset-variable': 'check',
  unreachable: 'check',
  'server-tool': 'check',
  'broken-link': 'check',
  'invalid-source': 'error',
  'missing-reference': 'error',
  'outside-source': 'error',
  'invalid-result': 'error',
} as const satisfies Record<string, NoteKind>;

type Rule = keyof typeof KINDS;

export interface Note extends Origin {
  kind: NoteKind;
  rule: Rule;
  message: string;
}

function note(rule: Rule, { file, line }: Origin, message: string): Note {
  return { kind: KINDS[rule], rule, file, line, message };
}

/** Thrown for a part of the source that cannot be translated. */
export class Untranslatable extends Error {
  readonly note: Note;

  constructor(rule: Rule, at: Origin, message: string) {
    super(message);
    this.note = note(rule, at, message);
  }
}

/** The report on one workflow. A fragment or a technique that is used twice is reported on once. */
export class Notes {
  readonly #notes = new Map<string, Note>();

  get all(): Note[] {
    return [...this.#notes.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  }

  get hasErrors(): boolean {
    return [...this.#notes.values()].some(({ kind }) => kind === 'error');
  }

  add(rule: Rule, at: Origin, message: string): void {
    this.#store(note(rule, at, message));
  }

  /**
   * Runs `work`, and records an `Untranslatable` instead of throwing it, so that one import reports every such error.
   */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      this.#store(error.note);
      return undefined;
    }
  }

  #store(entry: Note): void {
    this.#notes.set(JSON.stringify(entry), entry);
  }
}
