// The in-toto Statement, version 1: https://github.com/in-toto/attestation/blob/main/spec/v1/statement.md

import type { KeyObject } from 'node:crypto';
import * as z from 'zod/mini';
import { tryParseJson } from '../../../core/json/json.ts';
import { proofSchema } from '../passkeys/proof.ts';
import { openEnvelope } from './envelope.ts';
import { Invalid } from './invalid.ts';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_TYPE = 'urn:countersign:receipt:v1';

const string = z.string();
const maybe = z.nullable(string);
const actor = z.object({ kind: string, name: string, channel: string });

/** `digest` has `sha256` for a file, and `gitCommit` with `gitTree` for a commit. */
const subject = z.object({ name: string, digest: z.record(string, string) });

const approval = z.object({
  by: actor,
  at: string,
  option: string,
  note: maybe,
  inputs: z.nullable(z.record(string, z.unknown())),
  assertion: z.nullable(proofSchema),
});

/** The names and digests in a step's output. The SHA-256 of this list's JSON is the hash that a passkey signed. */
const listing = z.array(z.tuple([string, maybe]));

const consent = z.object({
  decision: string,
  run: string,
  gate: string,
  question: string,
  /** What the gate showed, by the hashes that the answers are bound to. */
  content: z.array(z.object({ type: string, name: string, hash: string, listing: z.optional(listing) })),
  /** Set if a person corrected the item of `content` at `index`. `sha256` is that of their text. */
  correction: z.nullable(z.object({ by: string, index: z.int(), original_hash: string, sha256: string })),
  /** Whether each answer needed a passkey. */
  signed: z.boolean(),
  /** The names of the statement's subjects that this consent covers. */
  subjects: z.array(string),
  approvals: z.array(approval),
});

const run = z.object({
  id: string,
  workflow: string,
  parent: maybe,
  status: string,
  started_by: actor,
  started_at: string,
  finished_at: maybe,
  definition: z.object({ file: string, sha256: string, snapshot_sha256: string, contract: maybe }),
  steps: z.array(
    z.object({
      path: string,
      status: string,
      code_hash: maybe,
      checks: z.array(z.object({ check: string, passed: z.boolean() })),
    }),
  ),
  outcomes: z.array(z.object({ text: string, met: z.nullable(z.boolean()) })),
});

/** `milestone` is the hash of the last event at which a run waited, ended or was renamed. */
const head = z.object({ stream: string, seq: z.int(), hash: string, milestone: z.optional(string) });

const statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(subject),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    issued_at: string,
    countersign: string,
    run,
    children: z.array(run),
    consents: z.array(consent),
    journal: z.array(head),
  }),
});

export type Statement = z.output<typeof statement>;
export type Subject = z.output<typeof subject>;
export type Approval = z.output<typeof approval>;
export type Consent = z.output<typeof consent>;
export type RunFacts = z.output<typeof run>;
export type StreamHead = z.output<typeof head>;

/** Checks a receipt's signature, and only then reads its statement. */
export function openReceipt(envelope: unknown, publicKey: KeyObject): Statement {
  const { data } = statement.safeParse(tryParseJson(openEnvelope(envelope, publicKey).toString()));
  if (data) return data;
  throw new Invalid('not_a_receipt', 'The statement is signed, but is no receipt that this Countersign can read.');
}
