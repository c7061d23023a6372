import { spawnSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, readdirSync, readSync, rmdirSync, unlinkSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.ts';

const BATCH = 8;
/** One read empties a pipe of the usual size. If it takes more than this many, some process is still writing. */
const MAX_LAST_READS = 4;

const buffer = Buffer.allocUnsafe(64 * 1024);
/** The read ends of FIFOs that nothing has used yet. */
const unused: number[] = [];
const idle: Pipe[] = [];
let isAvailable = process.platform === 'linux';

export type Sink = (chunk: Buffer) => void;

/**
 * A real pipe for a child's output. Node would give the child a socket, and on Linux `echo x > /dev/stderr` fails on a
 * socket. Each pipe is a FIFO that has been removed from the disk and is opened through /proc. Later children reuse it.
 */
export class Pipe {
  readonly readEnd: number;
  /** This stays open between children, so that the reader never gets an end of file. */
  writeEnd: number;
  /** Each chunk is overwritten by the next, which keeps memory flat however much is printed. */
  sink: Sink | undefined;
  readonly #reader: Socket;

  /** Takes a pipe from the pool. Returns undefined if this system needs none, or if none can be made. */
  static take(): Pipe | undefined {
    if (idle.length > 0) return idle.pop();
    if (unused.length === 0 && isAvailable) makeFifos();
    const readEnd = unused.pop();
    try {
      return readEnd === undefined ? undefined : new Pipe(readEnd);
    } catch (error) {
      unused.push(readEnd as number);
      throw error;
    }
  }

  private constructor(readEnd: number) {
    this.readEnd = readEnd;
    this.writeEnd = this.#openWriteEnd();
    const callback = (length: number): boolean => {
      this.sink?.(buffer.subarray(0, length));
      return true;
    };
    const options = { fd: readEnd, readable: true, writable: false, onread: { buffer, callback } };
    this.#reader = new Socket(options as SocketConstructorOpts).unref();
  }

  /**
   * Reads the rest of the output of a child that has exited. If another process still has the pipe open, it can never
   * be reused, and this returns a promise that resolves when that process closes it.
   */
  finish(): Promise<unknown> | undefined {
    closeSync(this.writeEnd);
    if (!this.#readToEnd()) return new Promise((resolve) => this.#reader.once('close', resolve));
    this.writeEnd = this.#openWriteEnd();
    this.sink = undefined;
    return undefined;
  }

  giveBack(): void {
    idle.push(this);
  }

  #readToEnd(): boolean {
    try {
      for (let reads = 0; reads < MAX_LAST_READS; reads++) {
        const length = readSync(this.readEnd, buffer, 0, buffer.length, null);
        if (length === 0) return true;
        this.sink?.(buffer.subarray(0, length));
      }
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
    return false;
  }

  #openWriteEnd(): number {
    return openSync(`/proc/self/fd/${this.readEnd}`, constants.O_WRONLY);
  }
}

/** A failure may be temporary, as with a full /tmp, so the next child tries again. Until then, children get sockets. */
function makeFifos(): void {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'countersign-'));
    const paths = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    if (codeOf(spawnSync('mkfifo', paths, { stdio: 'ignore' }).error) === 'ENOENT') isAvailable = false;
    for (const path of paths) unused.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
  } finally {
    if (folder) removeFifos(folder);
  }
}

/** A recursive `rmSync` would load more of Node at every start. */
function removeFifos(folder: string): void {
  for (const name of readdirSync(folder)) unlinkSync(join(folder, name));
  rmdirSync(folder);
}
