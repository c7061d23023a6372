import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseDocument } from 'yaml';
import { extractAnswer } from '../../core/agents/reply-answer.ts';
import type { ShownCopy } from '../../core/decisions/decision.ts';
import { CountersignError, codeOf, messageOf, StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { type Json, type LongIntegers, parseJson, tryParseJson } from '../../core/json/json.ts';
import { copySpellings } from '../../core/json/spelling.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { restoreCuts } from '../../core/masking/stream.ts';
import type { EvidenceReader } from '../../core/next/context.ts';
import { type Original, type OutputFile, STDOUT } from '../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import { decodeText } from '../../core/text/decode.ts';
import { formatBytes } from '../../core/text/words.ts';
import { SET_OUTPUT } from '../../core/turns/turn-events.ts';
import { readScalars } from '../../core/yaml/yaml-scalars.ts';
import { readRange, statOf, sync } from '../files/files.ts';
import { EvidenceFile } from './evidence-file.ts';
import { cutsIn, decrypt, STDOUT_CUTS } from './originals.ts';

export const OUTPUT_FOLDER = 'out';
export const MASKED_FOLDER = 'masked';
/** The start of the name of a folder that has a person's corrected copy of the evidence around it. */
export const CORRECTION_FOLDER = 'correction';

const CACHED_FILES = 8;

/** The folder `.countersign/runs/`. Events refer to its files by relative path, so that a project can be moved. */
export class Evidence implements EvidenceReader {
  readonly root: string;
  /** False for evidence that is about to be thrown away, and so is never synced to disk. */
  readonly isDurable: boolean;
  readonly #parsed = new Map<string, Json | undefined>();

  constructor(root: string, { isDurable = true } = {}) {
    this.isDurable = isDurable;
    this.root = root;
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  workspace(run: string): string {
    return this.path(run, 'workspace');
  }

  outputDir({ dir }: { dir: string }): string {
    return this.path(dir, OUTPUT_FOLDER);
  }

  /** The path to show an output file from. That is its masked copy, if the file contains a secret. */
  shownPath(dir: string, name: string, file: OutputFile | undefined): string {
    return this.path(dir, file?.masked ? MASKED_FOLDER : OUTPUT_FOLDER, name);
  }

  /** Whether an attempt's stdout or any of its output files is shown masked. */
  hasMasked(dir: string): boolean {
    return [STDOUT_CUTS, MASKED_FOLDER].some((name) => statOf(this.path(dir, name)));
  }

  /**
   * Writes a new file and syncs it, so that it is on disk before an event refers to it. Returns undefined if it is
   * empty.
   */
  async put(
    path: string,
    content: Iterable<Buffer | string> | AsyncIterable<Buffer>,
    masker?: Masker,
  ): Promise<ShownCopy | undefined> {
    const file = new EvidenceFile(this.path(path), masker?.stream(), { isDurable: this.isDurable });
    try {
      for await (const chunk of content) file.write(chunk);
      const written = file.close();
      if (written) this.syncFolders(dirname(path));
      return written && { path, hash: written.hash, ...(written.masked && { masked: true }) };
    } finally {
      file.abandon();
    }
  }

  /** Syncs a folder and its parents, so that a power cut cannot lose the directory entries that lead to a file. */
  syncFolders(folder: string): void {
    for (let above = folder; above !== '.'; above = dirname(above)) this.sync(this.path(above));
    this.sync(this.root);
  }

  sync(path: string): void {
    if (this.isDurable) sync(path);
  }

  /** Reads a file that the engine is about to act on. Throws unless it has the hash that was recorded. */
  readVerified(file: EvidenceRef): string {
    return this.#verified(file).toString();
  }

  readOriginal(original: Original): Buffer {
    return decrypt(this.#verified(original), original.key);
  }

  #verified({ path, hash }: EvidenceRef): Buffer {
    let bytes: Buffer | undefined;
    try {
      bytes = readFileSync(this.path(path));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    if (bytes && sha256(bytes) === hash) return bytes;
    throw new CountersignError('host', `${this.path(path)} is ${bytes ? 'not as it was recorded' : 'missing'}.`, {
      code: 'evidence_damaged',
      hint: 'Restore it from a backup, or start a new run.',
    });
  }

  text(attempt: AttemptRecord): string {
    return this.stdout(attempt).toString();
  }

  /** What an attempt printed, with every secret back in its place. */
  stdout({ dir, result }: AttemptRecord): Buffer {
    const stdout = result?.records[STDOUT];
    const log = stdout ? this.#read(this.path(dir, STDOUT), 'its text', stdout.bytes) : Buffer.alloc(0);
    if (!result?.stdoutCuts) return log;
    try {
      const printed = restoreCuts(log, cutsIn(this.readOriginal(result.stdoutCuts), log.length));
      refuseTooLarge('its text', printed.length);
      return printed;
    } catch (error) {
      throw error instanceof CountersignError ? new StepError(`its text cannot be read: ${error.message}`) : error;
    }
  }

  json(attempt: AttemptRecord, long: LongIntegers = 'text'): Json | undefined {
    const { dir, result, agent } = attempt;
    if (agent && result?.files[SET_OUTPUT]) return this.file(attempt, SET_OUTPUT, long);
    return this.#cached(`${dir} ${result?.records[STDOUT]?.hash} ${long}`, () => {
      const text = this.text(attempt);
      return agent ? extractAnswer(text, long) : tryParseJson(text, long);
    });
  }

  file({ dir, result }: AttemptRecord, name: string, long: LongIntegers = 'text'): Json {
    const file = result?.files[name];
    const path = this.path(dir, OUTPUT_FOLDER, name);
    return this.#cached(`${path} ${file?.hash} ${long}`, () =>
      parseByName(name, this.#read(path, name, file?.bytes ?? 0), long, file?.masked !== undefined),
    );
  }

  /**
   * A least-recently-used cache of parsed outputs. Each pass of a loop may read one shared output as well as its own.
   */
  #cached<T extends Json | undefined>(key: string, parse: () => T): T {
    const value = this.#parsed.has(key) ? (this.#parsed.get(key) as T) : parse();
    this.#parsed.delete(key);
    const [oldest = ''] = this.#parsed.keys();
    if (this.#parsed.size >= CACHED_FILES) this.#parsed.delete(oldest);
    this.#parsed.set(key, value);
    return value;
  }

  #read(path: string, what: string, bytes: number): Buffer {
    refuseTooLarge(what, bytes);
    try {
      return readRange(path, 0, LIMITS.readBytes);
    } catch (error) {
      throw new StepError(`${what} cannot be read (${codeOf(error)})`);
    }
  }
}

function parseByName(name: string, bytes: Buffer, long: LongIntegers, hasSecret: boolean): Json {
  const format = /\.(json|jsonl|ndjson|ya?ml)$/i.exec(name)?.[1]?.toLowerCase();
  if (!format) return bytes.toString();
  try {
    const text = decodeText(bytes, { fatal: true });
    if (format === 'json') return parseJson(text, long);
    if (format.startsWith('y')) return yamlAsJson(text, long);
    return text.split('\n').flatMap((line) => (line.trim() ? [parseJson(line, long)] : []));
  } catch (error) {
    const [message = ''] = messageOf(error).split('\n');
    // A parser quotes a few characters around the fault, and a piece of a secret would not be masked.
    const place = /\bat (position|line) \d+(, column \d+)?/.exec(message)?.[0];
    const detail = hasSecret ? `it has a secret in it, so the fault${place ? ` ${place}` : ''} is not quoted` : message;
    throw new StepError(`${name} is not valid ${format.toUpperCase()}: ${detail}`);
  }
}

function yamlAsJson(text: string, long: LongIntegers): Json {
  const document = parseDocument(text, { logLevel: 'error' });
  if (document.errors[0]) throw document.errors[0];
  if (long === 'rounded') return JSON.parse(JSON.stringify(document.toJS()));
  const { plain, spelled } = readScalars(document);
  return copySpellings(JSON.parse(JSON.stringify(plain)), spelled);
}

function refuseTooLarge(what: string, bytes: number): void {
  if (bytes <= LIMITS.readBytes) return;
  throw new StepError(
    `${what} is ${formatBytes(bytes)}, and an expression reads up to ${formatBytes(LIMITS.readBytes)}. Pass the file's path instead`,
  );
}
