import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { canConsent, goesAhead } from '../gate-options.ts';
import type { CheckpointStep, Outcome, Workflow } from '../workflow.ts';
import { agentBefore, agentBehind, agentDeciding } from './agent-influence.ts';
import { unknownStep } from './references.ts';

/** Matches the text of an outcome which says that someone approved something. */
const CLAIMS_APPROVAL =
  /\b(approv(ed|es|al)|consent(ed|s)?|sign(ed|s)?[- ]off|authori[sz]ed|attested|(user|person|human|owner|operator|reviewer)s?\b[^.]{0,40}\b(confirm|accept|agree|review)(e?d|s))\b/i;

/** Checks that neither a timer nor the content's author can stand in for a person's consent. */
export function* gateRules({ workflow }: Compiled): Generator<Complaint> {
  for (const step of workflow.all.values()) if (step.kind === 'checkpoint') yield* checkGate(workflow, step);
  for (const outcome of workflow.outcomes) yield* checkOutcome(workflow, outcome);
}

function* checkGate(workflow: Workflow, gate: CheckpointStep): Generator<Complaint> {
  for (const [index, review] of (gate.reviews ?? []).entries()) {
    const fault = 'step' in review ? unknownStep(gate.list, review.step) : undefined;
    if (fault) yield { ...fault, at: [...gate.at, 'reviews', index] };
  }
  if (!defaultPasses(gate)) return;
  const at = [...gate.at, 'auto_advance', 'option'];
  const [review] = gate.reviews ?? [];
  if (review) {
    const content = 'step' in review ? `the output of "${review.step}"` : 'file' in review ? 'a file' : 'a git tree';
    const problem = `"${gate.id}" checks ${content}, so a timer cannot approve it.`;
    yield { at, rule: 'self-attestation', problem, fix: timerFix(gate) };
  }
  const author = gate.reviews
    ? undefined
    : (agentBehind(workflow, gate.list, gate.message.references) ?? agentBefore(workflow, gate));
  if (author) {
    yield {
      at,
      severity: 'warning',
      rule: 'undeclared-review',
      problem: `A timer passes "${gate.id}", which follows the work of the agent step "${author.id}".`,
      fix: `If it reviews that work, add reviews: [${author.id}] and remove the default. If not, add reviews: [].`,
    };
  }
}

function* checkOutcome(workflow: Workflow, { at, text, consent: gate, when }: Outcome): Generator<Complaint> {
  if (!gate) {
    if (!CLAIMS_APPROVAL.test(text)) return;
    const problem = 'This outcome claims an approval, but names no checkpoint that gives it.';
    yield {
      at: [...at, 'text'],
      severity: 'warning',
      rule: 'unbacked-consent',
      problem,
      fix: 'Add consent: ID, or reword it.',
    };
    return;
  }
  const place = [...at, 'consent'];
  if (!canConsent(gate)) {
    const problem = `This outcome needs consent at "${gate.id}", but none of its options gives it.`;
    yield { at: place, rule: 'no-consenting-option', problem, fix: 'Add consents: true to each option that says yes.' };
  }
  if (defaultPasses(gate)) {
    const problem = `This outcome needs a person to pass "${gate.id}", but a timer can pass it.`;
    yield { at: place, rule: 'consent-by-default', problem, fix: timerFix(gate) };
  }
  const waivable = { at: place, severity: 'warning', rule: 'waivable-consent' } as const;
  for (const kind of gate.answerBy.filter((who) => who !== 'person')) {
    const problem = `${kind === 'agent' ? 'An agent' : 'A program'} may answer "${gate.id}", and its answer is not consent.`;
    yield { ...waivable, problem, fix: `Remove "${kind}" from answer_by.` };
  }
  const agent = agentDeciding(workflow, gate) ?? agentBehind(workflow, workflow.steps, when?.references ?? []);
  if (agent) {
    const problem = `The output of the agent step "${agent.id}" decides whether "${gate.id}" is asked or needed.`;
    yield { ...waivable, problem, fix: 'Always ask, or decide it from an input or a script.' };
  }
}

function defaultPasses(gate: CheckpointStep): boolean {
  return gate.options.some((option) => option.id === gate.timer?.option && goesAhead(gate, option));
}

function timerFix(gate: CheckpointStep): string {
  const safe = gate.options.find(({ effect }) => effect === 'stop');
  return `Remove auto_advance, or default to ${safe ? `"${safe.id}"` : 'an option that stops'}.`;
}
