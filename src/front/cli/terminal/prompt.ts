import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import { confirm, isCancel, select, text } from '@clack/prompts';
import { CONTENT_CHANGED, recordAnswer } from '../../../app/decisions/answer.ts';
import { withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { type Presentation, present } from '../../../app/decisions/present.ts';
import { type Reply, whyNotAllowed } from '../../../core/decisions/answer-rules.ts';
import { describeProgress, hasAnswered } from '../../../core/decisions/approvers.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { CountersignError } from '../../../core/errors.ts';
import { renderPresentation } from '../render/decision.ts';
import { quoteBlock } from '../render/quote.ts';
import { lines, oneLine, safe } from '../render/text.ts';
import type { Session } from '../session.ts';
import type { Surroundings } from '../surroundings.ts';
import { askForInputs, editText } from './form.ts';
import { page } from './pager.ts';

const LATER = Symbol('later');
const EDIT = Symbol('edit');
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
  if (hasAnswered(decision, caller.name)) return false;
  const shown = await showOnTerminal(session, id, signal);
  if (shown.changed) return withdrawIfChanged(app, id).then(() => true);
  if (shown.sign_at) {
    session.say(`While "countersign serve" runs, answer with a passkey at ${shown.sign_at}\n`);
    return false;
  }
  let reply: Reply | undefined;
  for (;;) {
    reply = await interruptibly(session.surroundings, choose(session, shown, signal, reply));
    if (!reply) {
      if (!signal.aborted || session.signal.aborted) session.say('Nothing was answered.\n');
      return false;
    }
    try {
      const progress = describeProgress(await recordAnswer(app, id, reply, caller));
      if (progress) session.say(`${oneLine(progress)}\n`);
      return progress === undefined;
    } catch (error) {
      if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
      explain(session, error);
      if (error.kind !== 'usage' && error.code !== 'answers_differ')
        return [CONTENT_CHANGED, 'already_decided', 'withdrawn'].includes(error.code);
    }
  }
}

/**
 * Shows a decision that the caller answered without having seen it, or without its values. It asks for those if it may,
 * and then for confirmation. Undefined if they do not confirm.
 */
export async function completeOnTerminal(
  session: Session,
  id: string,
  reply: Reply,
  canAskForValues: boolean,
): Promise<Reply | undefined> {
  const { changed, options, fields } = await showOnTerminal(session, id);
  if (changed !== null) return reply;
  const streams = { input: session.surroundings.stdin, output: session.surroundings.stdout, signal: session.signal };
  const isAccepting = options.some((option) => option.accepts && [option.id, option.label].includes(reply.option));
  const lacksValues = isAccepting && fields.some(({ required, value }) => required && value === null);
  const inputs = canAskForValues && lacksValues ? await askForInputs(streams, fields) : {};
  if (!inputs) return undefined;
  const isConfirmed = await confirm({ ...streams, message: `Answer "${oneLine(reply.option)}"?`, initialValue: false });
  return isConfirmed === true ? { ...reply, inputs } : undefined;
}

async function showOnTerminal(session: Session, id: string, signal?: AbortSignal): Promise<Presentation> {
  const app = await session.app();
  const shown = await present(app, id, await session.caller());
  await page(session, `\n${renderPresentation(shown, session, app.clock.now())}`, signal);
  await discardTypeahead(session.surroundings);
  return shown;
}

/** A key that was pressed while a step ran must not answer a question that was not yet on the screen. */
async function discardTypeahead({ stdin }: Surroundings): Promise<void> {
  const discard = (): void => {};
  stdin.setRawMode(true).on('data', discard).resume();
  await delay(20);
  // On a busy machine the timer can fire before anything was read. Node reads its input between one turn and the next.
  await nextTurn();
  await nextTurn();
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

/** Asks for an option, and then for what it needs. `earlier` is what the person has filled in so far. */
async function choose(
  session: Session,
  shown: Presentation,
  signal: AbortSignal,
  earlier: Partial<Reply> = {},
): Promise<Reply | undefined> {
  if (signal.aborted) return undefined;
  const { options, fields, draft, answers } = shown;
  const streams = { input: session.surroundings.stdin, output: session.surroundings.stdout, signal };
  const choice = await select<string | symbol>({
    message: earlier.text === undefined ? 'Your answer' : 'Your answer, on your version',
    ...streams,
    options: [
      ...options.map(({ id, label }) => ({ value: id, label: oneLine(label) })),
      ...(draft && answers.length === 0
        ? [{ value: EDIT, label: `Correct ${oneLine(draft.name)}`, hint: 'opens your editor' }]
        : []),
      { value: LATER, label: 'Decide later', hint: 'the run waits' },
    ],
  });
  if (choice === EDIT && draft) {
    const edited = editText(session.surroundings, draft.name, earlier.text ?? draft.original);
    session.say(
      edited === undefined
        ? 'The editor failed, so nothing was changed.'
        : quoteBlock(edited, session.style, { isDiff: false }),
    );
    return choose(session, shown, signal, { ...earlier, text: edited ?? earlier.text });
  }
  const option = options.find(({ id }) => id === choice);
  if (!option) return undefined;
  const inputs = option.accepts ? await askForInputs(streams, fields, earlier.inputs) : {};
  if (!inputs) return undefined;
  const reply = { option: option.id, inputs, text: option.accepts ? earlier.text : undefined };
  if (!option.note_required) return reply;
  const note = await text({
    message: 'Your note',
    ...streams,
    initialValue: earlier.note ?? '',
    validate: (value) => (value?.trim() ? undefined : 'This option needs a note.'),
  });
  return isCancel(note) ? undefined : { ...reply, note };
}
