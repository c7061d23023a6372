import { request } from './client.ts';

export interface Slice {
  text: string;
  start: number;
  /** The offset just past the slice's last byte. */
  end: number;
  /** The size of the whole file. */
  size: number;
  data: Uint8Array;
}

export async function sizeOf(url: string): Promise<number> {
  return Number((await request(url, { method: 'HEAD' })).headers.get('Content-Length'));
}

/** Reads at most `bytes` of a file from `start`, or the end of the file if there is no `start`. */
export async function readSlice(url: string, bytes: number, start?: number): Promise<Slice> {
  const Range = start === undefined ? `bytes=-${bytes}` : `bytes=${start}-${start + bytes - 1}`;
  const response = await request(url, { headers: { Range } });
  const data = new Uint8Array(await response.arrayBuffer());
  const [, from = 0, size = data.length] = /(\d+)-\d+\/(\d+)/.exec(response.headers.get('Content-Range') ?? '') ?? [];
  const end = Number(from) + data.length;
  // A range may begin or end inside a character.
  const skip = Number(from) > 0 ? data.subarray(0, 4).findIndex((byte) => byte >> 6 !== 0b10) : 0;
  const text = new TextDecoder().decode(data.subarray(Math.max(skip, 0)), { stream: end < Number(size) });
  return { text, start: Number(from), end, size: Number(size), data };
}
