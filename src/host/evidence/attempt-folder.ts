import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { Cut, Filter } from '../../core/masking/stream.ts';
import { TraceStream } from '../../core/masking/trace-stream.ts';
import { type OutputFile, type Sealed, STDOUT } from '../../core/runs/evidence.ts';
import { count } from '../../core/text/words.ts';
import { TRACE } from '../../core/turns/trace.ts';
import { chunksOf, fingerprint, removeTree, statOf, walk } from '../files/files.ts';
import { newId } from '../ids.ts';
import { type Evidence, MASKED_FOLDER } from './evidence.ts';
import { EvidenceFile } from './evidence-file.ts';
import { CutsFile, newKey, STDOUT_CUTS } from './originals.ts';
import { sanitiseOutputs } from './sanitise-outputs.ts';

const OTHERS_WRITE = 0o022;
const UNREADABLE = new Set(['ENOENT', 'EACCES', 'EPERM', 'ENAMETOOLONG']);

export const STEPS_FOLDER = 'steps';

/** Where an attempt's folder goes: `each#1[3]/fetch#2` becomes `each.1.3/fetch.2`, which no shell expands. */
export function attemptDir(run: string, path: string, attempt: number): string {
  return `${run}/${STEPS_FOLDER}/${path.replace(/[#[]/g, '.').replaceAll(']', '')}-attempt-${attempt}`;
}

/** One attempt's evidence: the output folder that the step fills, and the engine's records beside it. */
export class AttemptFolder {
  readonly dir: string;
  readonly outputDir: string;
  readonly #evidence: Evidence;
  readonly masker: Masker;
  /** The key that encrypts the secrets which masking cuts out of stdout. */
  readonly cutsKey = newKey();
  readonly #open = new Map<string, EvidenceFile>();
  #cuts: CutsFile | undefined;

  constructor(evidence: Evidence, dir: string, masker: Masker) {
    this.dir = dir;
    this.outputDir = evidence.outputDir({ dir });
    this.#evidence = evidence;
    this.masker = masker;
  }

  /**
   * Creates the folder, under another name if it exists. An existing folder must not be reused: it was left by an owner
   * that died before recording the attempt, or it belongs to a new owner that has taken the run over from this process.
   */
  static create(evidence: Evidence, dir: string, masker: Masker): AttemptFolder {
    const folder = new AttemptFolder(evidence, dir, masker);
    if (mkdirSync(folder.path(), { recursive: true }) === undefined)
      return AttemptFolder.create(evidence, `${dir}_`, masker);
    mkdirSync(folder.outputDir);
    return folder;
  }

  /** Removes the folder of an attempt that never started. */
  remove(): void {
    rmSync(this.path(), { recursive: true, force: true });
  }

  path(name = ''): string {
    return this.#evidence.path(this.dir, name);
  }

  record(name: string): EvidenceFile {
    const options = { isRecord: true, isDurable: this.#evidence.isDurable };
    const file = this.#open.get(name) ?? new EvidenceFile(this.path(name), this.#maskFor(name), options);
    this.#open.set(name, file);
    return file;
  }

  /** Writes a whole record file, such as a prompt, and returns its path. */
  writeRecord(name: string, text: string): string {
    this.record(name).write(text).close();
    return this.path(name);
  }

  /** Hashes every file and syncs it to disk. `fault` is set if the step left something that cannot be evidence. */
  async seal(): Promise<Sealed & { fault?: string }> {
    const records: Sealed['records'] = {};
    for (const [name, file] of this.#open) {
      const written = file.close();
      if (written) records[name] = written;
    }
    const stdoutCuts = this.#cutsRef(this.#cuts?.file.close()?.hash, this.cutsKey);
    const outputs = await this.#sealOutputs();
    if (Object.keys(records).length + Object.keys(outputs.files).length > 0) this.#evidence.syncFolders(this.dir);
    const planted = [...this.#open].find(([, file]) => file.replacedAnother)?.[0];
    const fault =
      planted && `The step put something in place of the engine's ${planted}. Write inside $STEP_OUTPUT_DIR.`;
    return { records, stdoutCuts, ...outputs, fault: fault ?? outputs.fault };
  }

  /**
   * Replaces the folder with a copy. A frozen owner, or its steps on another machine, may still write to the files that
   * they have open.
   */
  async detach(): Promise<void> {
    const left = `${this.path()}.left`;
    mkdirSync(this.path(), { recursive: true });
    if (!statOf(left)) renameSync(this.path(), left);
    this.remove();
    const { copyTree } = await import('../files/copy-tree.ts');
    await copyTree(left, this.path());
    // Rename before removing: if this process dies halfway, the next one must not copy the remains as if they were
    // complete.
    const discarded = newId(left);
    renameSync(left, discarded);
    await removeTree(discarded).catch(() => {});
  }

  /** Seals the files of an attempt whose runner died. `cutsKey` is the key that the runner recorded. */
  async sealAfterCrash(cutsKey: string | undefined): Promise<Sealed> {
    mkdirSync(this.outputDir, { recursive: true });
    rmSync(this.path(MASKED_FOLDER), { recursive: true, force: true });
    const records: Sealed['records'] = {};
    for (const entry of readdirSync(this.path(), { withFileTypes: true })) {
      if (!entry.isFile()) continue;
      this.#evidence.sync(this.path(entry.name));
      records[entry.name] = await fingerprint(this.path(entry.name));
    }
    const { fault: _, ...outputs } = await this.#sealOutputs();
    this.#evidence.syncFolders(this.dir);
    const { [STDOUT_CUTS]: cuts, ...logs } = records;
    if (cuts && logs[STDOUT]) logs[STDOUT].masked = true;
    return { records: logs, stdoutCuts: this.#cutsRef(cuts?.hash, cutsKey), ...outputs };
  }

  abandon(): void {
    for (const file of this.#open.values()) file.abandon();
    this.#cuts?.file.abandon();
  }

  #maskFor(name: string): Filter {
    if (name === TRACE) return new TraceStream(this.masker);
    return this.masker.stream(name === STDOUT ? (cuts) => this.#writeCuts(cuts) : undefined);
  }

  #writeCuts(cuts: Cut[]): void {
    this.#cuts ??= new CutsFile(this.path(STDOUT_CUTS), this.cutsKey);
    this.#cuts.write(cuts);
  }

  #cutsRef(hash: string | undefined, key: string | undefined): Sealed['stdoutCuts'] {
    return hash && key ? { path: `${this.dir}/${STDOUT_CUTS}`, hash, key } : undefined;
  }

  async #sealOutputs(): Promise<Omit<Sealed, 'records'> & { fault?: string }> {
    if (!lstatSync(this.outputDir, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(this.outputDir, { force: true });
      mkdirSync(this.outputDir, { recursive: true });
      return {
        files: {},
        fault: 'The step removed or replaced its output folder. Write files inside $STEP_OUTPUT_DIR.',
      };
    }
    const files: [string, OutputFile][] = [];
    let sanitiseFault: string | undefined;
    let fault: string | undefined;
    try {
      const sanitised = sanitiseOutputs(this.outputDir, this.masker);
      if (sanitised.isEmpty) return { files: {} };
      sanitiseFault = sanitised.fault;
      for (const { path, entry } of walk(this.outputDir)) {
        if (entry.isDirectory()) this.#evidence.sync(join(this.outputDir, path));
        else if (files.length < LIMITS.outputFiles) files.push([path, await this.#sealFile(path)]);
        else
          fault = `The step wrote more than ${count(LIMITS.outputFiles, 'file')}. Put them in an archive, or in $RUN_WORKSPACE.`;
      }
    } catch (error) {
      if (!UNREADABLE.has(codeOf(error) ?? '')) throw error;
      fault = `An output could not be read (${codeOf(error)}): ${(error as NodeJS.ErrnoException).path}. It must stay in place.`;
    }
    if (files.length > 0) this.#evidence.sync(this.outputDir);
    return { files: Object.fromEntries(files), incomplete: fault ? true : undefined, fault: sanitiseFault ?? fault };
  }

  async #sealFile(name: string): Promise<OutputFile> {
    const path = join(this.outputDir, name);
    const { mode, nlink } = lstatSync(path);
    if (nlink > 1) {
      // A hard link shares its content and mode with a file outside the evidence, so it is replaced by a copy.
      copyFileSync(path, this.path('copy'));
      renameSync(this.path('copy'), path);
    }
    // The owner's write bit stays: `cp` gives a copy this mode, and could not replace a read-only copy in the next run.
    chmodSync(path, (mode & 0o777 & ~OTHERS_WRITE) | 0o400);
    this.#evidence.sync(path);

    const hash = createHash('sha256');
    const mask = this.masker.stream();
    let bytes = 0;
    for await (const chunk of chunksOf(path)) {
      hash.update(chunk);
      mask.write(chunk);
      bytes += chunk.length;
    }
    mask.end();
    const masked = mask.found
      ? await this.#evidence.put(join(this.dir, MASKED_FOLDER, name), chunksOf(path), this.masker)
      : undefined;
    return { bytes, hash: hash.digest('hex'), ...(masked && { masked: masked.hash, secrets: mask.secrets }) };
  }
}
