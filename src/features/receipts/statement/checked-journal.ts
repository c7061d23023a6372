import { CountersignError } from '../../../core/errors.ts';
import { decodeEvent, findBreak } from '../../../core/journal/chain.ts';
import type { Head, Recorded } from '../../../core/journal/events.ts';
import { MILESTONES } from '../../../core/journal/milestones.ts';
import { withCurrentNames } from '../../../core/journal/rename.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { linksOf } from '../../../host/store/journal/inspect.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import type { StreamHead } from '../model/statement.ts';

/** Reads streams for a receipt. It refuses one that fails its hash chain, and notes the head of each that it has read. */
export class CheckedJournal {
  readonly #store: StoreReader;
  readonly #heads: StreamHead[] = [];
  readonly #events = new Map<string, Recorded[]>();
  /** The heads at which runs ended, as their workflows' streams have them. So read a workflow before its runs. */
  readonly #seals = new Map<string, Head[]>();

  constructor(store: StoreReader) {
    this.#store = store;
  }

  get heads(): StreamHead[] {
    return this.#heads;
  }

  async read(stream: string): Promise<Recorded[]> {
    const known = this.#events.get(stream);
    if (known) return known;
    const head = await this.#store.head(stream);
    // Events that were appended after the head was read are left for a later receipt.
    const links = (await linksOf(this.#store.db, stream)).filter(({ seq }) => seq <= head.seq);
    const broken = links.length === 0 ? 'it has no events' : findBreak(stream, links, head);
    if (broken) throw damaged(stream, broken);
    if (this.#seals.get(stream)?.some(({ seq, hash }) => links[seq - 1]?.hash !== hash))
      throw damaged(stream, 'it is not the chain that was sealed when the run ended');
    const events = withWordsAsWritten(links.map(({ body }) => decodeEvent(body)));
    for (const event of events) {
      if (event.type !== 'workflow.run_sealed') continue;
      const sealed = runStream(event.run);
      this.#seals.set(sealed, [...(this.#seals.get(sealed) ?? []), event.head]);
    }
    const milestone = links[events.findLastIndex(({ type }) => MILESTONES.includes(type))]?.hash;
    this.#heads.push({ stream, seq: head.seq, hash: head.hash, ...(milestone && { milestone }) });
    this.#events.set(stream, events);
    return events;
  }
}

/** A rename changes the paths in every text, but a question and a note must stay as they were signed. */
function withWordsAsWritten(stored: Recorded[]): Recorded[] {
  return withCurrentNames(stored).map((event, index) => {
    const written = stored[index];
    if (event.type === 'decision.opened' && written?.type === event.type)
      return { ...event, question: { ...event.question, message: written.question.message } };
    return written?.type === 'decision.answered' || written?.type === 'decision.decided' ? written : event;
  });
}

export function damaged(stream: string, problem: string): CountersignError {
  return new CountersignError('host', `No receipt is signed, since the journal of ${stream} is damaged: ${problem}.`, {
    code: 'store_damaged',
    hint: 'Run "countersign audit" to see what is damaged.',
  });
}
