import type { Writer } from '../../host/store/store.ts';
import type { Runtime } from '../runtime.ts';

// What one feature tells another through the kernel, since none may import another.

/** A feature adds the types of its alerts here, with `declare module`. */
export interface AlertTypes {}

/** Something that a person should hear of, in plain text. */
export interface Alert {
  type: keyof AlertTypes;
  title: string;
  text: string;
  workflow: string | null;
  run: string | null;
  /** The id that `countersign show` takes to say more, if there is one. */
  subject: string | null;
  /** A person whom it is about, and who should be told of it personally too. */
  concerns?: string;
}

/** Something wrong with a whole workflow, which lasts until it is put right. */
export interface Fault {
  workflow: string;
  rule: string;
  /** What it is about. There is one fault for each workflow, rule and subject. */
  subject: string;
  run: string | null;
  message: string;
  advice: string;
  /** The file that shows it, and what is to be seen there. */
  evidence: { file: string; text: string };
}

export interface FaultTracker {
  record(runtime: Runtime, tx: Writer, fault: Fault): Promise<void>;
  /** Closes each open fault of a rule for whose subject `whyOver` gives a reason. */
  resolve(
    runtime: Runtime,
    of: Pick<Fault, 'workflow' | 'rule'>,
    whyResolved: (subject: string) => string | undefined,
  ): Promise<void>;
}
