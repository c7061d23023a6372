import type { IncomingMessage } from 'node:http';
import { formatBytes } from '../../../../core/text/words.ts';
import { TRIGGER_LIMITS } from '../../../../features/triggers/index.ts';
import { HttpError } from '../../../http/responses/errors.ts';

/** GitHub and GitLab give up on a delivery after this long themselves. */
const READ_TIMEOUT_MS = 10_000;

/**
 * Reads the bodies of deliveries, which anyone can send before any signature has been checked. When those in progress
 * take too much memory, the oldest is dropped. Refusing the newest would let slow strangers keep the real sender out.
 */
export class BodyReader {
  readonly #reading = new Map<IncomingMessage, number>();
  #bytes = 0;

  async read(request: IncomingMessage): Promise<Buffer> {
    refuseAbove(Number(request.headers['content-length'] ?? 0));
    const timer = setTimeout(() => request.destroy(), READ_TIMEOUT_MS);
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of request.iterator({ destroyOnReturn: false })) {
        refuseAbove(this.#count(request, chunk.length));
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } catch (error) {
      throw error instanceof HttpError ? error : new HttpError(408, 'incomplete', 'The body did not arrive whole.');
    } finally {
      clearTimeout(timer);
      this.#release(request);
    }
  }

  /** Returns how many bytes of this request have been read. */
  #count(request: IncomingMessage, bytes: number): number {
    const own = (this.#reading.get(request) ?? 0) + bytes;
    this.#reading.set(request, own);
    this.#bytes += bytes;
    for (const oldest of this.#reading.keys()) {
      if (this.#bytes <= TRIGGER_LIMITS.unreadDeliveryBytes) break;
      this.#release(oldest);
      oldest.destroy();
    }
    return own;
  }

  #release(request: IncomingMessage): void {
    this.#bytes -= this.#reading.get(request) ?? 0;
    this.#reading.delete(request);
  }
}

function refuseAbove(bytes: number): void {
  if (bytes <= TRIGGER_LIMITS.deliveryBytes) return;
  const hint = 'Send a link or an id, and let a step fetch the rest.';
  throw new HttpError(413, 'too_large', `The body is larger than ${formatBytes(TRIGGER_LIMITS.deliveryBytes)}.`, {
    hint,
  });
}
