import { Option } from 'commander';
import { lookUp } from '../../../../app/lists/lists.ts';
import { decisionView } from '../../../../app/views/decision-view.ts';
import type { Decision } from '../../../../core/decisions/decision.ts';
import type { RepairView } from '../../../../features/pulse/index.ts';
import { repair as makeRepair, repairAskedBy, rollBackRepair } from '../../../../features/pulse/index.ts';
import { readDecision } from '../../../../runtime/decisions/record.ts';
import { type Command, EXIT, type Result } from '../../../cli/command.ts';
import type { Session } from '../../../cli/session.ts';
import { Progress } from '../../../cli/terminal/progress.ts';
import { renderRepair } from '../render/repair.ts';

const EXITS: Partial<Record<RepairView['status'], number>> = {
  working: EXIT.waiting,
  proposed: EXIT.waiting,
  failed: EXIT.failed,
  stale: EXIT.failed,
};

export const repair: Command<{ agent?: string; note?: string; rollback?: boolean }> = {
  usage: 'repair <finding>',
  summary: 'Have an agent fix the script behind a finding, for you to approve',
  examples: ['repair f-4hq2 --note "The column is now called unit_cost"', 'repair f-4hq2 --rollback'],
  options: (parser) =>
    parser
      .option('--agent <name>', 'the agent that makes the repair (default: "default")')
      .option('--note <text>', 'guidance for the agent')
      .addOption(
        new Option('--rollback', "put back the code that the finding's repair replaced").conflicts(['agent', 'note']),
      ),
  async run(session, [typed = ''], { agent, note, rollback }) {
    const app = await session.app();
    const { id: finding } = await lookUp(app, typed, 'finding');
    const { signal } = session;
    const caller = await session.caller();
    if (rollback) return resultOf(await rollBackRepair(app, finding, caller, signal), session);

    const progress = new Progress(session);
    const request = { finding, agent, note, signal, onEvent: session.json ? undefined : progress.onEvent };
    const made = await makeRepair(app, request, caller).finally(() => progress.stop());
    session.say('');
    if (made.status !== 'proposed' || !session.isInteractive) return resultOf(made, session);
    const decision = await readDecision(app.store, `${made.decision}`);
    await (await import('../../../cli/terminal/prompt.ts')).askOnTerminal(session, decision, signal);
    return resultOf(await repairAskedBy(app, decision), session);
  },
};

/** What `answer` prints for the decision that approves or rejects a repair. */
export async function showAnsweredRepair(session: Session, decision: Decision): Promise<Result> {
  const view = await repairAskedBy(await session.app(), decision);
  return { json: { ...decisionView(decision), repair: view }, text: () => renderRepair(view, session) };
}

function resultOf(view: RepairView, session: Session): Result {
  return { json: view, text: () => renderRepair(view, session), exit: EXITS[view.status] };
}
