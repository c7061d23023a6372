import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { required } from '../../../core/yaml/fields.ts';
import { isDiskFull } from '../../../host/disk/disk.ts';
import { removeTree } from '../../../host/files/files.ts';
import { acceptedCalls } from '../../../runtime/turns/judge/tool-reports.ts';
import { tool } from '../../../runtime/turns/kind.ts';
import { textArgument } from '../../../runtime/turns/tools/fields.ts';
import { options } from '../../../runtime/turns/tools/question-fields.ts';
import { type AttemptSubject, stageOf, subjectOf } from '../attempt/subject.ts';
import { describeFailures, verify } from '../attempt/verify.ts';
import { restoreContract } from '../contract/workflow-file.ts';
import { isSameVersion } from '../model/version.ts';
import { Interrupted } from '../runner/context.ts';
import { ASK_PERSON, DECLINE } from './declining.ts';

const ASK_STAMP = 'set_workflow_contract_version';
const STOPPED = { ok: true, next: 'A person will see this. You can end your turn.' };

/**
 * Lets an agent try the checks. It writes no stamp: only the checks after the turn decide that, whether or not this was
 * called.
 */
export const askStamp = tool({
  name: ASK_STAMP,
  description:
    'Asks for the stamp: runs the checks on the copy as it is now, and tells you how they came out. Optional.',
  input: z.strictObject({ version: required(z.string(), 'The contract that this upgrade leads to.') }),
  async call({ version }, { run, runtime, calls, signal, visit, origin: { workflow } }) {
    const subject = subjectOf<AttemptSubject>(run.state.created);
    if (!isSameVersion(version, subject.to))
      throw refusal('wrong_version', `This turn can ask for ${subject.to}, and for no other version.`);
    if (acceptedCalls(calls, ASK_STAMP).length > 0)
      throw refusal('already_asked', 'The checks have passed once in this turn, which is all that it is granted.');

    const stage = stageOf(runtime.project, workflow, subject);
    const copy = await stage.freeze();
    try {
      restoreContract(copy, subject.attempt.manifest, subject.attempt.contract);
      const state = subject.attempt.state && stage.state.work;
      const checks = await verify(
        { runtime, workflow, signal },
        { ...subject, likeAgent: visit.step.agent },
        copy,
        state,
      );
      const failures = describeFailures(checks);
      if (failures) throw refusal('verify_failed', failures, 'You can go on working and ask again, or stop.');
      return { ok: true, passed: checks.map(({ check }) => check), next: 'The engine checks again after your turn.' };
    } catch (error) {
      throw error instanceof Interrupted || isDiskFull(error)
        ? refusal('interrupted', 'The checks were cut short.')
        : error;
    } finally {
      await removeTree(copy.dir);
    }
  },
});

export const decline = tool({
  name: DECLINE,
  description: 'Says that you will not make this change, and why. Nothing is applied.',
  input: z.strictObject({ reason: textArgument('Why, for the person who will decide what happens next.') }),
  call: () => STOPPED,
});

export const askPerson = tool({
  name: ASK_PERSON,
  description: 'Asks a person a question. Nothing is applied until they answer, and the upgrade then starts again.',
  input: z.strictObject({
    question: textArgument('The question, with what a person needs to know to answer it.'),
    options,
  }),
  call: () => STOPPED,
});
