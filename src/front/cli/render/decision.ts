import type { Presentation } from '../../../app/decisions/present.ts';
import type { DecisionView } from '../../../app/views/decision-view.ts';
import { describeActor } from '../../../core/access/actor.ts';
import { truncate, truncateMiddle } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Session } from '../session.ts';
import { renderAnswers, renderDraft, renderFields } from './answers.ts';
import { renderChecks, renderComments, renderContent, renderEarlier } from './review.ts';
import type { Style } from './style.ts';
import { indent, lines, oneLine, paragraphs, safe, table } from './text.ts';

/** A decision in full: the question, the content under review, and the options. */
export function renderPresentation(decision: Presentation, { style }: Session, now: number): string {
  const { id, kind, workflow, run, step, item, options, asked_again, changed, deadline } = decision;
  const where = [kind, workflow, step && `step ${step}`, run].filter(Boolean).join(' · ');
  const choices = options.map(({ id: option, label, effect, note_required }) => [
    style.cyan(option),
    label === option ? '' : oneLine(label),
    style.dim([effect, note_required && 'needs a note'].filter(Boolean).join('; ')),
  ]);
  return paragraphs(
    `${style.bold(id)}  ${style.dim(oneLine(where))}`,
    item && `For the item ${oneLine(item)}`,
    asked_again && style.yellow(`Asked again. ${oneLine(asked_again)}`),
    ...decision.content.map((content) => renderContent(id, content, style)),
    // These follow the content, so that they are still on the screen beside the question.
    renderEarlier(decision, style, now),
    renderChecks(decision, style),
    decision.draft && renderDraft(decision.draft, decision.status === 'open' && decision.answers.length === 0, style),
    style.bold(safe(decision.message).trimEnd()),
    decision.masking_note && style.yellow(oneLine(decision.masking_note)),
    indent(table(choices)),
    decision.status === 'open' && decision.fields.length > 0 && indent(renderFields(decision.fields, style)),
    decision.progress && lines(style.yellow(oneLine(decision.progress)), renderAnswers(decision, now)),
    decision.status === 'open' &&
      deadline &&
      `With no answer, the timer chooses "${decision.default}" ${relativeTime(deadline, now)} (${deadline}).`,
    changed &&
      style.red(`${oneLine(changed)} after this was asked. An answer will be refused, and the gate asked again.`),
    decision.status !== 'open' && renderVerdict(decision, style, now),
  );
}

/** Who decided, through which channel, on what content, and whether anyone saw it. */
export function renderVerdict(decision: DecisionView, style: Style, now: number): string {
  const { option, decided_by, decided_at, withdrawn, deadline, note, reviews, presented_to } = decision;
  const outcome =
    decided_by && decided_at
      ? `${style.bold(`"${option}"`)} by ${oneLine(describeActor(decided_by))}, ${relativeTime(decided_at, now)}`
      : withdrawn
        ? `withdrawn: ${oneLine(withdrawn)}`
        : style.yellow(
            `open${deadline ? `; the timer chooses "${decision.default}" ${relativeTime(deadline, now)}` : ''}`,
          );
  const viewers = new Set(presented_to.map(({ name, channel }) => `${oneLine(name)} (${channel})`));
  const seen = viewers.size > 0 ? `shown to ${[...viewers].join(', ')}` : 'never shown to a person';
  const bound = reviews.map(({ name, hash }) => `${oneLine(name)} ${hash.slice(0, 12)}`).join(', ');
  return lines(
    outcome,
    note && `note: ${oneLine(note)}`,
    renderComments(decision.comments),
    decision.progress && oneLine(decision.progress),
    renderAnswers(decision, now),
    style.dim(`${seen}${bound ? `; on ${truncate(bound, 300)}` : ''}`),
  );
}

/** A short label for a decision. In a loop it includes the item, so that the decisions can be told apart. */
export function subjectOf({ step, kind, item }: DecisionView): string {
  return (step ?? kind) + (item ? ` for ${truncateMiddle(oneLine(item), 40)}` : '');
}

export function renderInbox(decisions: DecisionView[], style: Style, now: number): string {
  const rows = decisions.map((decision) => [
    style.bold(decision.id),
    oneLine(decision.workflow),
    subjectOf(decision),
    relativeTime(decision.opened_at, now),
    stateOf(decision, now),
    truncate(oneLine(decision.message), 70),
  ]);
  return table([['DECISION', 'WORKFLOW', 'STEP', 'ASKED', 'STATE', 'QUESTION'].map(style.dim), ...rows]);
}

function stateOf(
  { status, option, decided_by, deadline, default: fallback, answers, approvals, too_few_approvers }: DecisionView,
  now: number,
): string {
  if (status === 'open' && too_few_approvers) return 'too few approvers';
  if (status === 'open' && approvals > 1) return `${answers.length} of ${approvals} approvals`;
  if (status === 'decided') return `${option} (${decided_by?.kind})`;
  return status === 'open' && deadline ? `${fallback} ${relativeTime(deadline, now)}` : status;
}
