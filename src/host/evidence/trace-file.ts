import { StringDecoder } from 'node:string_decoder';
import { parseTrace, type TraceEvent } from '../../core/turns/trace-events.ts';
import { chunksOf, isRegularFile } from '../files/files.ts';

/** A longer line is dropped, which bounds memory. Countersign's own programs write far shorter lines. */
const LINE_CHARS = 1024 * 1024;

/** Turns the bytes of a trace into events, however they are cut into chunks. */
export class TraceReader {
  readonly #decoder = new StringDecoder();
  #partial = '';

  read(chunk: Buffer): TraceEvent[] {
    const lines = (this.#partial + this.#decoder.write(chunk)).split('\n');
    this.#partial = (lines.pop() ?? '').slice(0, LINE_CHARS);
    return lines.filter((line) => line.length < LINE_CHARS).flatMap(parseTrace);
  }
}

/** The events in a trace file. There are none if the agent wrote no trace. */
export async function* readTrace(path: string): AsyncGenerator<TraceEvent> {
  if (!isRegularFile(path)) return;
  const reader = new TraceReader();
  for await (const chunk of chunksOf(path)) yield* reader.read(chunk);
  yield* reader.read(Buffer.from('\n'));
}
