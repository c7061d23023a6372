import { list } from '../../../../core/text/words.ts';
import type { RepairView } from '../../../../features/pulse/index.ts';
import { indent, labelled, lines, oneLine, paragraphs, safeOutput } from '../../../cli/render/text.ts';
import type { Session } from '../../../cli/session.ts';

const STATES: Record<RepairView['status'], [mark: string, words: string]> = {
  working: ['running', 'is being made'],
  failed: ['failed', 'failed, and nothing has changed'],
  proposed: ['waiting', 'waits for a person'],
  approved: ['queued', 'goes live before the next run, since one is at work now'],
  rejected: ['stopped', 'is discarded'],
  stale: ['warning', 'did not go live'],
  applied: ['succeeded', 'is live. Its finding now waits for a clean run'],
  rolled_back: ['succeeded', 'is rolled back'],
};

/** How a repair stands, and what to type next. */
export function renderRepair(repair: RepairView, session: Session): string {
  const { style } = session;
  const { id, finding, workflow, step, agent, status, reason, trial, files, backup, decision, diff_path } = repair;
  const [mark, words] = STATES[status];
  const facts = [
    ['changes', list(files.map(({ path }) => path))],
    [
      'trial',
      status !== 'rolled_back' &&
        trial &&
        [trial.result, status !== 'failed' && trial.reason].filter(Boolean).join(': '),
    ],
    ['old code', status === 'applied' && backup],
    ['diff', status === 'failed' && diff_path],
  ];
  const again = ['Try again', session.command('repair', finding)];
  const next: Partial<Record<RepairView['status'], string[][]>> = {
    working: reason ? [['Take it up', session.command('repair', finding, '--agent', agent)]] : [],
    proposed: [
      ['Read the diff', session.command('show', `${decision}`)],
      ['Then answer', session.answerCommand(`${decision}`, [{ id: 'approve' }, { id: 'reject' }])],
    ],
    applied: [
      ['Run it', session.command('run', workflow)],
      ['Or undo it', session.command('repair', finding, '--rollback')],
    ],
    failed: [["See the agent's turn", session.command('logs', id)], again],
    stale: [again],
  };
  return paragraphs(
    lines(
      `${style.mark(mark)} The repair of ${style.bold(oneLine(`${workflow} › ${step}`))} ${words}.`,
      reason && indent(safeOutput(reason)),
      labelled(
        facts.flatMap(([label, value]) => (label && value ? [[label, oneLine(value)]] : [])),
        style,
      ),
    ),
    labelled(next[status] ?? [], style),
  );
}
