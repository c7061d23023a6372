import { fenced, fill } from '../../../core/text/fill.ts';
import type { PromptPart, TurnKind } from '../../../runtime/turns/kind.ts';
import { lastFailure } from '../../../runtime/turns/prompt/parts/attempts.ts';
import { expectedChecks, outputFolder, stepPrompt } from '../../../runtime/turns/prompt/parts/task.ts';
import { type AttemptSubject, stageOf, subjectOf } from '../attempt/subject.ts';
import { nameOf } from '../attempt/verify.ts';
import { whyDeclined } from './declining.ts';
import checksText from './prompts/checks.md?raw';
import earlierText from './prompts/earlier.md?raw';
import settingText from './prompts/setting.md?raw';
import unattendedText from './prompts/unattended.md?raw';
import { askPerson, askStamp, decline } from './tools.ts';

const setting: PromptPart = ({ run, runtime, origin: { workflow } }) => {
  const subject = subjectOf(run.state.created);
  const { from, to, file, description } = subject;
  const { work: folder, original } = stageOf(runtime.project, workflow, subject);
  const about = description ? ` Its description is: ${description.trim()}` : '';
  return fill(settingText, { from, to, file, workflow, folder, original, description: about });
};

const checks: PromptPart = ({ run }) => {
  const { to, verify } = subjectOf(run.state.created);
  return fill(checksText, { to, checks: fenced(verify.map(nameOf).join('\n')) });
};

const earlierAnswer: PromptPart = ({ run }) => {
  const { earlier } = subjectOf<AttemptSubject>(run.state.created).attempt;
  return earlier && fill(earlierText, { reason: fenced(earlier.reason), note: fenced(earlier.note) });
};

const expected: PromptPart = async (turn, room) => {
  const text = await expectedChecks(turn, room);
  return text && `${await outputFolder(turn, room)}\n\n${text}`;
};

/**
 * The turn of a rung's agent. It gets none of the workflow's context, since past learnings could bias how it reads the
 * task.
 */
export const UPGRADE_TURN: TurnKind = {
  task: [setting, stepPrompt, expected, lastFailure, earlierAnswer, checks, () => fill(unattendedText)],
  context: [],
  contextBytes: 0,
  tools: [askStamp, decline, askPerson],
  judge(result, { calls }) {
    const error = whyDeclined(calls);
    return error ? { ...result, status: 'failed', error, final: true } : result;
  },
};
