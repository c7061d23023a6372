import type { Notes } from '../model/notes.ts';
import { type Activity, type Gate, gatesIn, idsIn, type SourceWorkflow, type Step } from '../model/source-workflow.ts';
import { celLiteral } from './cel.ts';
import type { Spec } from './context.ts';
import { claimsConsent, intentOf, overlap, saysYes } from './wording.ts';

interface Candidate {
  gate: Gate;
  /** The ids from its activity down. */
  path: string[];
}

/** Translates every activity's outcomes. An outcome that mentions an approval is linked to the gate that gives it. */
export function translateOutcomes(
  workflow: SourceWorkflow,
  notes: Notes,
): { outcomes: (Spec | string)[]; consents: Set<Gate> } {
  const ids = idsIn(workflow);
  const consents = new Set<Gate>();
  const outcomes = workflow.activities.flatMap((activity) =>
    activity.outcomes.map(({ text, at }) => {
      if (!claimsConsent(text) && !namesGate(text, activity)) return text;
      const found = likeliest(text, candidates(activity.steps, [activity.id], 0));
      if (!found) {
        notes.add(
          'unbacked-consent',
          at,
          `This outcome speaks of an approval that no one gate of "${activity.id}" gives. Nothing checks it.`,
        );
        return text;
      }
      const { gate, path } = found;
      consents.add(gate);
      notes.add(
        'consent-linked',
        at,
        `This outcome is met only if a person passes "${gate.id}", in a run that asks it.`,
      );
      const isUnique = ids.indexOf(gate.id) === ids.lastIndexOf(gate.id);
      const step = isUnique ? `steps.${gate.id}` : `steps.${activity.id}.steps.${gate.id}`;
      const refusals = gate.options
        .filter((option) => !saysYes(option) && (intentOf(option) === 'other' || option.set.length > 0 || option.route))
        .map(({ id }) => id);
      return {
        text,
        consent: isUnique ? gate.id : path.join('/'),
        when: ['', ...refusals].map((option) => `${step}.option != ${celLiteral(option)}`).join(' && '),
      };
    }),
  );
  return { outcomes: [...new Set(outcomes)], consents };
}

function namesGate(text: string, activity: Activity): boolean {
  return gatesIn(activity).some(({ id }) => /approv|confirm|attest/.test(id) && text.includes(`\`${id}\``));
}

/**
 * The gates that could give consent. In a loop, consent is needed on every pass, so a conditional gate there does not
 * count.
 */
function candidates(steps: Step[], path: string[], loops: number): Candidate[] {
  return steps.flatMap((step) => {
    if (loops > 0 && step.when) return [];
    if ('steps' in step) return candidates(step.steps, [...path, step.id], loops + (step.kind === 'loop' ? 1 : 0));
    return step.kind === 'checkpoint' && step.options.some(saysYes) ? [{ gate: step, path: [...path, step.id] }] : [];
  });
}

/** The gate that shares the most words with an outcome. Words in its id count most, and a tie goes to the last gate. */
function likeliest(text: string, all: Candidate[]): Candidate | undefined {
  const score = ({ gate: { id, message, options } }: Candidate): number =>
    3 * overlap(text, id) +
    overlap(text, [message, ...options.flatMap(({ label, description }) => [label, description])].join(' '));
  return all.toSorted((a, b) => score(a) - score(b)).at(-1);
}
