import { lookUp } from '../../../../app/lists/lists.ts';
import {
  acknowledge,
  dismiss as dismissFinding,
  findings as listFindings,
  finding as readFinding,
  repairsOf,
  undismiss as undismissFinding,
} from '../../../../features/pulse/index.ts';
import type { Command, Result } from '../../../cli/command.ts';
import { paragraphs } from '../../../cli/render/text.ts';
import type { Session } from '../../../cli/session.ts';
import { renderFinding, renderFindings } from '../render/finding.ts';
import { renderRepair } from '../render/repair.ts';

export const findings: Command<{ all?: boolean }> = {
  usage: 'findings [workflow]',
  summary: 'List what Pulse has found and is not yet resolved',
  examples: ['findings', 'findings digest --all'],
  options: (parser) => parser.option('--all', 'include those that are resolved or dismissed'),
  async run(session, [workflow], { all }) {
    const { style } = session;
    const found = await listFindings(await session.app(), { workflow, all });
    const [first] = found;
    return {
      json: found,
      text: () =>
        first
          ? paragraphs(renderFindings(found, style), `${style.dim('Read one:')} ${session.command('show', first.id)}`)
          : `There are no ${all ? '' : 'unresolved '}findings.`,
    };
  },
};

export const ack = moving(acknowledge, 'It resolves when a run no longer shows it.', {
  usage: 'ack <finding>',
  summary: 'Acknowledge a finding; Pulse goes on watching it',
  examples: ['ack f-4hq2 --note "The supplier has been told"'],
});

export const dismiss = moving(dismissFinding, 'It opens again only for a different fault.', {
  usage: 'dismiss <finding>',
  summary: 'Dismiss a finding as a false alarm',
  examples: ['dismiss f-4hq2 --note "We no longer use that column"'],
});

export const undismiss = moving(undismissFinding, 'It resolves when a run no longer shows it.', {
  usage: 'undismiss <finding>',
  summary: 'Undo a dismissal',
  examples: ['undismiss f-4hq2'],
});

/** `show` for a finding: the finding in full, and its latest repair. */
export async function showFinding(session: Session, id: string): Promise<Result> {
  const app = await session.app();
  const finding = await readFinding(app, id);
  const repairs = await repairsOf(app, id);
  const text = (): string =>
    paragraphs(renderFinding(finding, session, app.clock.now()), repairs[0] && renderRepair(repairs[0], session));
  return { json: { ...finding, repairs }, text };
}

function moving(
  move: typeof acknowledge,
  consequence: string,
  help: Pick<Command, 'usage' | 'summary' | 'examples'>,
): Command<{ note?: string }> {
  return {
    ...help,
    options: (parser) => parser.option('--note <text>', 'why, for the record'),
    async run(session, [typed = ''], { note }) {
      const app = await session.app();
      const { id } = await lookUp(app, typed, 'finding');
      const finding = await move(app, id, await session.caller(), note);
      return { json: finding, text: () => `${id} is ${finding.status}. ${consequence}` };
    },
  };
}
