import { count, truncate } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type {
  AttemptHeadline,
  StuckView,
  UpgradeResultView,
  UpgradeStatusView,
} from '../../../features/upgrades/index.ts';
import { quoteBlock } from '../../cli/render/quote.ts';
import type { Style } from '../../cli/render/style.ts';
import { indent, lines, oneLine, paragraphs, safeOutput, section, table } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';
import { renderRungs, rungLine } from './run-section.ts';

const STATES: Record<UpgradeStatusView['status'], [mark: string, words: string]> = {
  current: ['succeeded', 'current'],
  owes: ['queued', 'upgrades at its next run'],
  draft: ['skipped', 'only drafts remain'],
  unverified: ['queued', 'verified at its next run'],
  upgrading: ['running', 'an attempt is open'],
  blocked: ['blocked', 'blocked'],
  on_old: ['warning', 'runs on its old contract'],
  off_ladder: ['skipped', 'not on the ladder'],
  unreadable: ['error', 'its file cannot be read'],
};

export function renderFleet(fleet: UpgradeStatusView[], session: Session): string {
  const { style } = session;
  const rows = fleet.map(({ workflow, contract, owed, status, stuck, next }) => [
    style.bold(oneLine(workflow)),
    oneLine(contract ?? ''),
    truncate(
      owed.map(({ to, draft, required }) => to + (draft ? ' (draft)' : required ? ' (required)' : '')).join(', '),
      60,
    ),
    `${style.mark(STATES[status][0])} ${STATES[status][1]}${stuck ? `: ${stuck.result.replace('_', ' ')}` : ''}`,
    next ? session.command(...next) : '',
  ]);
  const reasons = fleet.flatMap(({ workflow, stuck }) =>
    stuck
      ? lines(
          `${style.bold(oneLine(workflow))}  ${describeStuck(stuck)}`,
          indent(truncate(safeOutput(stuck.reason), 600)),
        )
      : [],
  );
  const decisions = fleet.flatMap(({ stuck }) => (stuck?.decision && !stuck.answer ? [stuck] : []));
  const shared = decisions.find((one) =>
    decisions.some((other) => other !== one && other.to === one.to && other.result === one.result),
  );
  return paragraphs(
    table([['WORKFLOW', 'CONTRACT', 'OWES', 'STATE', 'NEXT'].map(style.dim), ...rows]),
    ...reasons,
    shared && `Several ask the same. Read them together: ${session.command('show', `${shared.decision}`, '--all')}`,
  );
}

export function renderAttempts(attempts: AttemptHeadline[], style: Style, now: number): string | false {
  const rows = attempts.map((attempt) => [
    rungLine(attempt, style),
    relativeTime(attempt.finished_at, now),
    attempt.run ?? '',
    style.dim(truncate(oneLine(attempt.reason ?? attempt.backup ?? ''), 90)),
  ]);
  return rows.length > 0 && section('Attempts', table(rows), style);
}

export function renderUpgradeResult(result: UpgradeResultView, session: Session): string {
  const { style } = session;
  const { workflow, contract, status, error, dry_run, upgrades, owed } = result;
  const name = style.bold(oneLine(workflow));
  const verdict: Record<UpgradeResultView['status'], string> = {
    current: `${style.mark('succeeded')} ${name} is on ${contract}.`,
    upgraded: `${style.mark('succeeded')} ${name} ${dry_run ? 'would be' : 'is now'} on ${contract}.`,
    off_ladder: `${style.mark('skipped')} ${name} is not on the ladder.`,
    blocked: `${style.mark('blocked')} ${name} ${dry_run ? 'would stop' : 'stays'} ${contract ? `at ${oneLine(contract)}` : 'as it is'}.`,
    waiting: `${style.mark('waiting')} ${name} waits for an agent. A worker, or its next run or upgrade, goes on from there.`,
    interrupted: `${style.mark('interrupted')} ${name} was interrupted, and is whole on ${contract}.`,
    error: `${style.mark('error')} ${name}: ${oneLine(error ?? '')}`,
  };
  const rungs = upgrades.flatMap((rung) => [
    renderRungs([rung], workflow, style),
    dry_run
      ? renderDiff(rung, style)
      : rung.result === 'applied' &&
        rung.files.length > 0 &&
        indent(
          style.dim(
            `${count(rung.files.length, 'file')} changed${rung.backup ? `; the old ones are in ${oneLine(rung.backup)}` : ''}`,
          ),
        ),
  ]);
  const decision = upgrades.at(-1)?.decision;
  const draft = status !== 'blocked' && owed[0]?.draft && owed[0].to;
  return lines(
    verdict[status],
    indent(lines(...rungs)),
    decision && indent(`${style.dim('Read the decision')}  ${session.command('show', decision)}`),
    draft && indent(`${style.dim(`${draft} is a draft. Try it`)}  ${session.command('upgrade', workflow)}`),
  );
}

function renderDiff(
  { diff, diff_truncated, diff_masked, diff_path }: UpgradeResultView['upgrades'][number],
  style: Style,
): string {
  return lines(
    diff_masked && style.yellow('┌ Masked: *** stands for a secret'),
    diff && quoteBlock(diff, style, { isDiff: true }),
    diff_truncated && style.yellow(`└ Cut short here. The whole is at ${oneLine(diff_path ?? '')}`),
  );
}

function describeStuck({ from, to, answer, strikes, strike_limit }: StuckView): string {
  const struck =
    strike_limit !== null && `${count(strikes, 'strike')}; from strike ${strike_limit} it runs on its old contract`;
  return [`${oneLine(from)} → ${to ?? 'none'}`, answer && `answered "${answer}"`, struck].filter(Boolean).join(' · ');
}
