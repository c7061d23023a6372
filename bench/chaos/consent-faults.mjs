import { APPROVERS, FAILING_ITEM, ONCE } from './fleet.mjs';
import { addedLines } from './remote.mjs';

/** Every way in which what was done differs from what was approved. */
export function consentFaults(seen) {
  return [pushFaults, itemFaults, approvalFaults].flatMap((check) => [...check(seen)]);
}

const gatesOf = (decisions, workflow) =>
  decisions.filter((it) => it.workflow === workflow && it.kind === 'checkpoint' && it.status === 'decided');

/** The remote itself says what was pushed, and `shown` is what the person read before answering. */
function* pushFaults({ decisions, pushes, shown }) {
  const approved = gatesOf(decisions, 'patch').filter(({ option }) => option === 'approve');
  for (const { branch, decision, added } of pushes) {
    if (!approved.some(({ id, run, item }) => id === decision && branch === `${run}-${item}`))
      yield `${branch} was pushed without its approval.`;
    else if (!added || added !== addedLines(shown.get(decision) ?? ''))
      yield `${branch} is not what ${decision} showed.`;
  }
  for (const { id } of approved)
    if (!pushes.some(({ decision }) => decision === id)) yield `${id} was approved, and never pushed.`;
}

/** Each item of a batch must end as its own answer says, whatever became of the others. */
function* itemFaults({ runs, decisions, marks }) {
  const gates = gatesOf(decisions, 'batch');
  for (const { id, loops } of runs.filter(({ workflow }) => workflow === 'batch')) {
    for (const { item, status } of loops[0].items) {
      const isOwn = (other) => other.run === id && other.item === String(item);
      const answers = gates.filter(isOwn).map(({ option }) => option);
      const expected = item === FAILING_ITEM ? 'failed' : { approve: 'succeeded', reject: 'stopped' }[answers.join()];
      if (status !== expected) yield `Item ${item} of ${id} is ${status}, after the answers [${answers}].`;
      if (expected !== 'succeeded' && marks.some((mark) => isOwn(mark) && mark.step === ONCE))
        yield `Item ${item} of ${id} was sent without an approval.`;
    }
  }
}

/** A release needs the command line's account and each of the other approvers, once each. */
function* approvalFaults({ runs, decisions }) {
  const gates = gatesOf(decisions, 'release');
  for (const { id } of runs.filter(({ workflow, status }) => workflow === 'release' && status === 'succeeded')) {
    const names = gates.filter(({ run }) => run === id).flatMap(({ answers }) => answers.map(({ by }) => by.name));
    if (names.length !== APPROVERS.length + 1 || new Set(names).size < names.length)
      yield `${id} was released with the approvals of [${names}].`;
  }
}
