import { fieldsOf } from '../decisions/answers.ts';
import type { Question } from '../decisions/decision.ts';
import { contentOf, loopItemOf } from '../decisions/decision.ts';
import { isObject, type Json } from '../json/json.ts';
import type { Masker } from '../masking/mask.ts';
import type { Event } from './events.ts';

/** Creates the masker on demand, because most events have no field to mask. */
type GetMasker = () => Masker;

const FAILURE = ['error', 'exit.reason'];

/**
 * For each event, the fields that contain users' values, or messages that may quote them. `*` stands for every item of
 * a list or a map. Ids, hashes and times are not listed: a short secret can appear in them by chance, and the store
 * needs them unchanged.
 */
const VALUES: Partial<Record<Event['type'], string[]>> = {
  'run.created': ['inputs.*', 'passwords.*'],
  'run.preflighted': ['plan.inputs.*'],
  'run.began': ['vars.*'],
  'run.concluded': ['outputs.*', 'error', 'outcomes.*.reason'],
  'run.finished': ['error'],
  'step.unreadable': FAILURE,
  'step.refused': ['error'],
  'step.finished': ['set.*', ...FAILURE],
  'step.retried': ['error'],
  'loop.listed': ['items'],
  'item.finished': ['error'],
  'gate.renewed': ['set.*'],
  'child.started': ['inputs.*'],
  'child.finished': ['outputs.*', 'error'],
  'lock.requested': ['name'],
  'wait.started': ['signal.name'],
  'signal.received': ['name', 'data'],
  'signal.delivered': ['data'],
  'turn.ended': ['ending.reply'],
  'decision.opened': [
    'question.message',
    'question.item',
    'question.content.*.text',
    'question.fields.*.default',
    'question.fields.*.choices.*',
  ],
  'decision.answered': ['note', 'comments.*.text', 'inputs.*'],
  'decision.decided': ['note', 'comments.*.text', 'inputs.*'],
};

/**
 * For each event, the fields that contain a path computed by an expression, a host name, or a message that names one.
 */
const PATHS: Partial<Record<Event['type'], string[]>> = {
  'attempt.started': ['inputs.*.name', 'confinedLike.path'],
  'attempt.finished': ['network.reached.*', 'network.refused.*', 'checkout.remote', 'checkout.ref'],
  'content.observed': ['places.*.path'],
  'git.base_recorded': ['folder', 'repository'],
  'step.recheck_started': ['reason'],
  'decision.opened': ['question.content.*.path', 'question.renews.reason'],
};

/**
 * Masks the secrets in an event, so that it can be stored. Returns the same object if the event has no secret in it.
 */
export function maskEvent<E extends Event>(event: E, masker: GetMasker): E {
  let masked: unknown = event;
  for (const field of VALUES[event.type] ?? [])
    masked = replaceAt(masked, field.split('.'), (value) => masker().value(value as Json));
  for (const field of PATHS[event.type] ?? [])
    masked = replaceAt(masked, field.split('.'), (path) => masker().name(path as string));
  const real: Event = event;
  if (masked === event || real.type !== 'decision.opened') return masked as E;
  return { ...event, question: labelled((masked as typeof real).question, real.question) };
}

/** Sets `masked` on the question and on each item of its content in which a secret was masked. */
function labelled(shown: Question, real: Question): Question {
  const content = contentOf(shown).map((item, index) =>
    item.type === 'step' && item !== contentOf(real)[index] ? { ...item, masked: true as const } : item,
  );
  const isMasked =
    shown.message !== real.message ||
    loopItemOf(shown) !== loopItemOf(real) ||
    fieldsOf(shown).some((field, index) => field !== fieldsOf(real)[index]);
  return { ...shown, ...(content.length > 0 && { content }), ...(isMasked && { masked: true }) };
}

/** Replaces the value at a path of keys. Objects that do not change are returned as they are, without a copy. */
function replaceAt(value: unknown, [key, ...rest]: string[], replace: (value: unknown) => unknown): unknown {
  if (value === undefined || value === null) return value;
  if (key === undefined) return replace(value);
  if (!isObject(value) && !Array.isArray(value)) return value;
  const fields = value as Record<string, unknown>;
  const changes = (key === '*' ? Object.keys(fields) : [key]).flatMap((name) => {
    const replaced = replaceAt(fields[name], rest, replace);
    return replaced === fields[name] ? [] : [[name, replaced]];
  });
  if (changes.length === 0) return value;
  const changed = Object.fromEntries(changes);
  return Array.isArray(value) ? Object.assign([...value], changed) : { ...value, ...changed };
}
