import { confirm, isCancel, select, text } from '@clack/prompts';
import { CONTENT_CHANGED, recordAnswer } from '../../../app/decisions/answer.ts';
import { withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { type Presentation, present } from '../../../app/decisions/present.ts';
import { type Reply, whyNotAllowed } from '../../../core/decisions/answer-rules.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { CountersignError } from '../../../core/errors.ts';
import { renderPresentation } from '../render/decision.ts';
import { lines, oneLine, safe } from '../render/text.ts';
import type { Session } from '../session.ts';
import type { Surroundings } from '../surroundings.ts';
import { page } from './pager.ts';

const LATER = Symbol('later');
const CTRL_C = '\x03';

/** Asks the person at the terminal to answer a decision. Returns false if they leave it for later. */
export async function askOnTerminal(session: Session, decision: Decision, signal: AbortSignal): Promise<boolean> {
  const { id } = decision;
  const app = await session.app();
  const caller = await session.caller();
  const notAllowed = whyNotAllowed(decision, caller, app.settings().personChannels);
  if (notAllowed) {
    explain(session, notAllowed);
    return false;
  }
  const shown = await showOnTerminal(session, id, signal);
  if (shown.changed) return withdrawIfChanged(app, id).then(() => true);
  const reply = await interruptibly(session.surroundings, choose(session.surroundings, shown, signal));
  if (!reply) {
    if (!signal.aborted || session.signal.aborted) session.say('Nothing was answered.\n');
    return false;
  }
  try {
    await recordAnswer(app, id, reply, caller);
    return true;
  } catch (error) {
    if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
    explain(session, error);
    return [CONTENT_CHANGED, 'already_decided', 'withdrawn'].includes(error.code);
  }
}

/** Shows a decision that the caller answered without having seen it, and asks them to confirm the answer. */
export async function confirmOnTerminal(session: Session, id: string, option: string): Promise<boolean> {
  const shown = await showOnTerminal(session, id);
  if (shown.changed !== null) return true;
  const { stdin: input, stdout: output } = session.surroundings;
  return (await confirm({ message: `Answer "${oneLine(option)}"?`, initialValue: false, input, output })) === true;
}

async function showOnTerminal(session: Session, id: string, signal?: AbortSignal): Promise<Presentation> {
  const app = await session.app();
  const shown = await present(app, id, await session.caller());
  await page(session, `\n${renderPresentation(shown, session, app.clock.now())}`, signal);
  await discardTypeahead(session.surroundings);
  return shown;
}

/** An Enter that was pressed while a step ran must not answer a question that was not yet on the screen. */
async function discardTypeahead({ stdin }: Surroundings): Promise<void> {
  const discard = (): void => {};
  stdin.setRawMode(true).on('data', discard).resume();
  await new Promise((resolve) => setTimeout(resolve, 20));
  stdin.off('data', discard).pause().setRawMode(false);
}

/** A prompt reads Ctrl-C as an ordinary key, so this emits the SIGINT that the terminal would have sent. */
function interruptibly<T>(surroundings: Surroundings, prompt: Promise<T>): Promise<T> {
  const onKey = (key: string | undefined): unknown => key === CTRL_C && surroundings.emit('SIGINT');
  surroundings.stdin.on('keypress', onKey);
  return prompt.finally(() => surroundings.stdin.off('keypress', onKey));
}

function explain(session: Session, { message, hint }: CountersignError): void {
  session.warn(safe(lines(message, hint)));
}

async function choose(
  { stdin: input, stdout: output }: Surroundings,
  { options }: Presentation,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  if (signal.aborted) return undefined;
  const choice = await select<string | typeof LATER>({
    message: 'Your answer',
    input,
    output,
    signal,
    options: [
      ...options.map(({ id, label }) => ({ value: id, label: oneLine(label) })),
      { value: LATER, label: 'Decide later', hint: 'the run waits' },
    ],
  });
  if (typeof choice !== 'string') return undefined;
  if (!options.find(({ id }) => id === choice)?.note_required) return { option: choice };
  const note = await text({
    message: 'Your note',
    input,
    output,
    signal,
    validate: (value) => (value?.trim() ? undefined : 'This option needs a note.'),
  });
  return isCancel(note) ? undefined : { option: choice, note };
}
