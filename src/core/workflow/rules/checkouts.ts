import { parseRemote, refFault, remoteFault } from '../../checkout/remote.ts';
import { constantOf } from '../../expression/expression.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { reviewedCheckouts } from '../data-flow.ts';
import { stepsNamed } from '../navigate.ts';
import type { CheckoutStep, Step } from '../workflow.ts';

type Fault = Omit<Complaint, 'at'>;

/** Checks what `checkout` steps name, and that the fields about checkouts are read from steps that have them. */
export function* checkoutRules({ workflow, reader }: Compiled): Generator<Complaint> {
  for (const step of workflow.all.values()) {
    if (step.kind === 'checkout') yield* checkValues(step);
    if (step.kind === 'checkpoint' && step.commitMessage && reviewedCheckouts(step).length === 0)
      yield { ...noCheckout(step), at: [...step.at, 'commit_message'], onKey: true };
  }
  for (const { references, list, at, elsewhere } of reader.uses) {
    for (const [root, id = '', field] of references) {
      const faults = root === 'steps' ? stepsNamed(list, id).map((step) => fieldFault(step, field)) : [];
      if (faults[0] && faults.every(Boolean)) yield { ...faults[0], at, elsewhere };
    }
  }
}

function* checkValues({ at, remote, ref }: CheckoutStep): Generator<Complaint> {
  const [location, name] = [remote, ref].map((value) => constantOf(value)?.toString());
  const badRemote = location === undefined ? undefined : remoteFault(location);
  if (badRemote)
    yield { at: [...at, 'checkout'], rule: 'wrong-value', problem: badRemote, fix: 'Give a URL or a path.' };
  const badRef = name && refFault(name);
  if (badRef) yield { at: [...at, 'ref'], rule: 'wrong-value', problem: badRef, fix: 'Give a name such as main.' };
  const { password } = parseRemote(location ?? '');
  if (password !== undefined && !password.startsWith('$')) {
    yield {
      at: [...at, 'checkout'],
      severity: 'warning',
      rule: 'password-in-url',
      problem: 'This URL has a password or a token in it, so anyone who can read this file can log in.',
      fix: 'Take it out of the URL, put it in .env, and name it in the step\'s "secrets".',
    };
  }
}

function fieldFault(step: Step, field: string | undefined): Fault | undefined {
  // A step that could not be compiled stands in as an empty `set`, and has been reported already.
  if (step.kind === 'set' && Object.keys(step.values).length === 0) return undefined;
  if (field === 'folder' || field === 'base' || field === 'changed') {
    const problem = `"${step.id}" is not a checkout, so it has no "${field}".`;
    return step.kind === 'checkout' ? undefined : { rule: 'unknown-name', problem, fix: 'Name a "checkout" step.' };
  }
  if (field !== 'commit' && field !== 'commits') return undefined;
  const [first, second] = step.kind === 'checkpoint' ? reviewedCheckouts(step) : [];
  if (!first) return noCheckout(step);
  if (field === 'commits' || !second || first.when || second.when) return undefined;
  const problem = `"${step.id}" reviews several checkouts, and makes a commit of each.`;
  return { rule: 'ambiguous-step', problem, fix: `Write steps.${step.id}.commits.${first.id}.` };
}

function noCheckout({ id }: Step): Fault {
  const problem = `"${id}" reviews no checkout, so it makes no commit.`;
  return { rule: 'no-checkout', problem, fix: 'A checkpoint makes one if its "reviews" name a "checkout" step.' };
}
