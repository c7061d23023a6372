import type { Gate, GateOption } from '../model/source-workflow.ts';

// The source has no field for what a gate or an option is for, so these read it from the words.

const AGREES = /^(confirm|accept|approv|attest|proceed|continue|skip|keep|yes|no$|none|ok$)/;
const REVISES =
  /^(revis|refine|redraft|rewrit|rework|redo|retry|rerun|regenerate|reanaly|fix|correct$|edit|amend|adjust|modify|change|preserve|more$|needs|wrong|incorrect|uncertain|flag$|dispute|expand|iterate)/;
const ABANDONS = /^(abort|cancel|stop|abandon|reject|halt|quit)/;
const PASSES_OVER = /^(skip|no$|none|declin|deny|defer)/;
const DECLINES = /\b(do not|don't) (modify|apply|change|commit|push|publish|merge|proceed|continue)\b/i;
const JUDGES =
  /confirm|accept|approv|attest|review|verif|complete|sufficient|adopt|certif|\bsign|passed|agree|acknowledg|satisf|looks|good|correct|ready|final/;
const ASKS_FOR_TEXT = /\b(provid(e|ed)|supply|specify|enter|paste|describe|in your (response|reply))\b/i;
const CLAIMS_CONSENT =
  /\b(approv(ed|es|al)|consent(ed|s)?|sign(ed|s)?[- ]off|authori[sz]ed|attest(ed|ation)|endorsed|agreed)\b|\b(user|person|human|owner|operator|reviewer|stakeholder)s?\b[^.,—]{0,40}\b(confirm|accept|agree|review|decid|chos)(e?d|s|en)\b|\b(confirmed|accepted|reviewed)\b[^.,—]{0,20}\b(by|with) (the|a) (user|person|human|owner|operator|reviewer|stakeholder)/i;

export function intentOf({ id, label, set, route }: GateOption): 'revise' | 'abandon' | 'other' {
  const words = id.toLowerCase().split(/[-_]/);
  const [first = ''] = words;
  if (AGREES.test(first)) return 'other';
  if (ABANDONS.test(first)) return 'abandon';
  const saysSo = REVISES.test(first) || words.some((word) => /^(revis|more$|changes$)/.test(word));
  if (saysSo || /^(needs?|revise|rework|redo|go back)\b/i.test(label)) return 'revise';
  if (set.length > 0 || route) return 'other';
  return first === 'discuss' ? 'revise' : DECLINES.test(label) ? 'abandon' : 'other';
}

/** Whether an option says yes to what its gate asks, rather than sending it back, dropping it or passing it over. */
export function saysYes(option: GateOption): boolean {
  return intentOf(option) === 'other' && !PASSES_OVER.test(option.id.toLowerCase()) && !DECLINES.test(option.label);
}

/** Whether a gate asks for a verdict on work, rather than for a choice. */
export function judgesWork({ id, options, timer, message }: Gate): boolean {
  const verdicts = options.filter((option) => !timer || option.id === timer.option);
  return (
    options.some((option) => intentOf(option) === 'revise') ||
    [id, ...verdicts.map((option) => option.id)].some((words) => JUDGES.test(words.toLowerCase())) ||
    /\b(approve|accept|attest|sign off)\b|\]\(\{/i.test(message)
  );
}

export function asksForText({ id, label, description = '' }: GateOption): boolean {
  return !/^(skip|no|none|cancel)\b/.test(id) && ASKS_FOR_TEXT.test(`${id} ${label} ${description}`);
}

export function claimsConsent(outcome: string): boolean {
  return CLAIMS_CONSENT.test(outcome);
}

/** Whether text lets a gate be passed without being shown, or tells of that. */
export function waivesGates(text: string): boolean {
  return (
    /headless|auto[-_ ]?(advance|resolve)|without (AskQuestion|asking|present)/i.test(text) &&
    /checkpoint|\bgates?\b/i.test(text)
  );
}

/** How many words two texts have in common, endings aside. */
export function overlap(a: string, b: string): number {
  const stems = (text: string): Set<string> =>
    new Set((text.toLowerCase().match(/[a-z]{4,}/g) ?? []).map((word) => word.slice(0, 5)));
  const theirs = stems(b);
  return [...stems(a)].filter((stem) => theirs.has(stem)).length;
}
