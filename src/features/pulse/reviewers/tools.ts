import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { addressOf, shortPath } from '../../../core/runs/paths.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import { list } from '../../../core/text/words.ts';
import { optional, required } from '../../../core/yaml/fields.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import { tool } from '../../../runtime/turns/kind.ts';
import { refuseTooManyCalls, textArgument } from '../../../runtime/turns/tools/fields.ts';
import type { Turn } from '../../../runtime/turns/turn.ts';
import type { Citation } from '../model/finding.ts';
import { pastRun } from '../store/past-runs.ts';
import { fileFinding, lockFinding, recordOnFinding } from '../store/record-findings.ts';
import { subjectOf } from './subject.ts';
import { findQuote } from './trace-text.ts';

const FINDINGS_PER_REVIEW = 5;
/** A shorter quote would be found in almost any trace, and so prove nothing. */
const SHORTEST_QUOTE = 8;
const TEXT_CHARACTERS = 1000;

const evidenceField = required(
  z
    .array(
      z.strictObject({
        run: textArgument("The run's id.", 100),
        step: textArgument("The step's path, as in the heading of its trace.", 1000),
        quote: textArgument("Words copied exactly from that step's trace or files.", 300).check(
          z.minLength(SHORTEST_QUOTE, `quote at least ${SHORTEST_QUOTE} characters`),
        ),
      }),
    )
    .check(z.minLength(1, 'cite at least one place'), z.maxLength(8)),
  'Where it is to be seen.',
);

export const fileFindingTool = tool({
  name: 'file_finding',
  description:
    'Reports a fault of your module. `evidence` is a list of {run, step, quote}, and its first step is the one at fault.',
  input: z.strictObject({
    subject: textArgument('A few words that name the fault, and would be the same in another review.', 100),
    severity: required(z.enum(['high', 'low']), '"high" notifies a person at once.'),
    message: textArgument('What is wrong, and what it should be.', TEXT_CHARACTERS),
    advice: optional(textArgument('What to do.', TEXT_CHARACTERS), 'What to do.'),
    evidence: evidenceField,
  }),
  async call({ subject, severity, message, advice = 'Check the evidence.', evidence: given }, turn) {
    const { runtime, origin, actor } = turn;
    refuseTooManyCalls(FINDINGS_PER_REVIEW, turn.calls, 'file_finding');
    const evidence = await verified(turn, given);
    const [{ run, path }] = evidence as [Citation];
    const rule = subjectOf(turn.run).module === 'bug_review' ? 'reported-bug' : 'reported-drift';
    const key = {
      workflow: origin.workflow,
      step: addressOf(path ?? ''),
      rule,
      subject: subject.toLowerCase(),
    } as const;
    const report = { ...key, run, severity, message, advice, evidence };
    const { id, status } = await runtime.store.write((tx) => fileFinding(runtime, tx, report, actor));
    return { finding: id, status };
  },
});

export const judgeCandidateTool = tool({
  name: 'judge_candidate',
  description:
    'Gives your opinion of a candidate, "confirmed" or "doubted". It stays open either way. `evidence` is a list of {run, step, quote}.',
  input: z.strictObject({
    finding: textArgument("The candidate's id.", 100),
    verdict: required(z.enum(['confirmed', 'doubted']), 'Whether the evidence bears it out.'),
    reason: textArgument('Why.', TEXT_CHARACTERS),
    evidence: evidenceField,
  }),
  async call({ finding, verdict, reason, evidence: given }, turn) {
    const { runtime, actor } = turn;
    const { candidates } = subjectOf(turn.run);
    if (!candidates.includes(finding))
      throw refusal(
        'not_a_candidate',
        `${finding} is no candidate of this review. It has ${list(candidates) || 'none'}.`,
      );
    const event = { type: 'finding.judged', finding, verdict, reason, evidence: await verified(turn, given) } as const;
    const { status } = await runtime.store.write(async (tx) =>
      recordOnFinding(runtime, tx, await lockFinding(tx, finding), actor, event),
    );
    return { finding, status };
  },
});

/** Checks that each place that a reviewer cites really holds its quote, and refuses the call otherwise. */
async function verified({ runtime, origin }: Turn, given: z.output<typeof evidenceField>): Promise<Citation[]> {
  const citations: Citation[] = [];
  for (const { run, step, quote } of given) {
    const summary = await findRun(runtime.store.db, run);
    if (summary?.workflow !== origin.workflow || isSideRun(summary))
      throw refusal('no_evidence', `"${run}" is not a run of ${origin.workflow}. Cite one from the traces.`);
    const { attempts } = await pastRun(runtime.store, summary);
    const attempt = attempts.find(({ path }) => shortPath(path) === shortPath(step));
    if (!attempt)
      throw refusal('no_evidence', `${run} has no step "${step}". It has ${list(attempts.map(({ path }) => path))}.`);
    const file = findQuote(runtime.evidence, attempt, quote);
    if (file === undefined)
      throw refusal(
        'no_evidence',
        `That quote is not in the trace or the files of "${step}" in ${run}. Copy it exactly.`,
      );
    citations.push({ run, path: attempt.path, file, text: quote });
  }
  return citations;
}
