import { spawnSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Linux's flag for a handle on a file that neither reads nor writes it. Node has no name for it. */
const O_PATH = 0o10000000;
const BATCH = 8;

const buffer = Buffer.allocUnsafe(64 * 1024);
const idle: number[] = [];
let isAvailable = process.platform === 'linux';

/** A pipe from a child. Close `childEnd` once the child has it. */
export interface Pipe {
  childEnd: number;
  reader: Socket;
}

/**
 * Node gives a child sockets for its output, and on Linux `echo x > /dev/stderr` fails on a socket. So we use real
 * pipes: FIFOs with no name left on disk, opened again through /proc. Undefined where that is not needed or possible.
 * Each chunk is overwritten by the next, which keeps memory flat however much is printed.
 */
export function openPipe(onChunk: (chunk: Buffer) => void): Pipe | undefined {
  if (idle.length === 0 && isAvailable) refill();
  const handle = idle.pop();
  if (handle === undefined) return undefined;
  const path = `/proc/self/fd/${handle}`;
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const childEnd = openSync(path, constants.O_WRONLY);
  const callback = (length: number): boolean => {
    onChunk(buffer.subarray(0, length));
    return true;
  };
  const reader = new Socket({
    fd,
    readable: true,
    writable: false,
    onread: { buffer, callback },
  } as SocketConstructorOpts);
  // At its end no process holds the pipe, so the next step can have it.
  reader.once('end', () => idle.push(handle));
  return { childEnd, reader };
}

function refill(): void {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'countersign-'));
    const paths = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    spawnSync('mkfifo', paths, { stdio: 'ignore' });
    idle.push(...paths.map((path) => openSync(path, O_PATH)));
  } catch {
    isAvailable = false;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
