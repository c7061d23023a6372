import { lookUp } from '../../../app/lists/lists.ts';
import { type SignalResult, sendSignal } from '../../../app/runs/send-signal.ts';
import { rootView } from '../../../app/views/run-view.ts';
import { CountersignError, messageOf } from '../../../core/errors.ts';
import type { Json } from '../../../core/json/json.ts';
import { jsonFault } from '../../../core/json/json-fault.ts';
import { tryParseSpelledJson } from '../../../core/json/parse-spelled.ts';
import type { Command } from '../command.ts';
import { renderSummary } from '../render/run-summary.ts';
import { oneLine, safe } from '../render/text.ts';
import { watch } from '../terminal/follow.ts';

const OUTCOMES: Record<SignalResult['status'], string> = {
  delivered: 'A step was waiting for it.',
  kept: 'No step waits for it yet, so it is kept.',
  repeat: 'The run already has this signal, so it counts once. To send it as a new one, add --key with any new text.',
};

export const signal: Command<{ data?: string; key?: string }> = {
  usage: 'signal <run> <name>',
  summary: 'Send a signal that a run waits for, and continue the run',
  examples: [`signal r-7k3m built --data '{"ok": true}'`],
  options: (parser) =>
    parser
      .option('--data <json>', "the value of the waiting step's json")
      .option('--key <text>', 'signals with the same key count once; without one, those with the same data do'),
  async run(session, [typed = '', name = ''], { data, key }) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'run');
    const sent = await sendSignal(app, id, { name, data: readData(data), key }, await session.caller());
    session.say(`Sent "${oneLine(name)}" to ${id}. ${OUTCOMES[sent.status]}\n`);
    // The signal is recorded whatever happens to the run, so nothing from here on changes the exit code.
    if (sent.status === 'delivered')
      await watch(session, id, { wait: session.isInteractive ? undefined : false }).catch((error) =>
        session.warn(safe(messageOf(error))),
      );
    const run = await rootView(app, id);
    return {
      json: { ...sent, run_status: run.status },
      text: () => `\n${renderSummary(run, session, app.clock.now())}`,
    };
  },
};

function readData(text: string | undefined): Json {
  const data = tryParseSpelledJson(text ?? 'null');
  if (data !== undefined) return data;
  throw new CountersignError('usage', `--data is not valid JSON: ${jsonFault(text ?? '')}.`, {
    code: 'bad_json',
    hint: `Put keys and text in double quotes, such as --data '{"status": "passed"}'.`,
  });
}
