import { type Computed, ExpressionSyntaxError } from '../../../../core/expression/expression.ts';
import { compileNetwork } from '../../../../core/settings/network.ts';
import { list, suggest } from '../../../../core/text/words.ts';
import { parseDuration } from '../../../../core/time/duration.ts';
import type { Compiled } from '../../../../core/workflow/compile/compile.ts';
import type { Complaint, Place } from '../../../../core/yaml/yaml-file.ts';
import { inputRules } from '../input-rules.ts';
import type { EventTrigger } from './event-trigger.ts';
import { parseFormula, parseInput } from './match.ts';
import { EVENT_KINDS, type WrittenTrigger, writtenTriggers } from './on-schema.ts';

type Kind = EventTrigger['kind'];

const MIN_EVERY_MS = 1000;

const SHARED_KEYS = ['when', 'inputs', 'overlap'];
const OWN_KEYS: Record<Kind, string[]> = {
  webhook: ['secret'],
  files: ['settle', 'catch_up'],
  after: ['status'],
  poll: ['every', 'key', 'catch_up', 'env', 'secrets', 'network', 'timeout'],
};

const EVENT_FIELDS: Record<Kind, string[]> = {
  webhook: ['body', 'headers', 'type', 'id'],
  files: ['path', 'name', 'size', 'modified_at'],
  after: ['workflow', 'run', 'status', 'error', 'outputs'],
  poll: ['item', 'key'],
};

export function* onRules(compiled: Compiled): Generator<Complaint> {
  for (const { at, written } of writtenTriggers(compiled)) {
    const [kind, another] = EVENT_KINDS.filter((candidate) => written[candidate] !== undefined);
    if (!kind || another) {
      const problem = kind
        ? `This trigger is both "${kind}" and "${another}".`
        : 'This trigger does not say what it is.';
      yield { at, rule: 'wrong-value', problem, fix: `Give each item of "on" one of: ${list(EVENT_KINDS)}.` };
      continue;
    }
    for (const key of Object.keys(written)) {
      if (key === kind || SHARED_KEYS.includes(key) || OWN_KEYS[kind].includes(key)) continue;
      const fix = suggest(key, [...OWN_KEYS[kind], ...SHARED_KEYS]);
      yield { at: [...at, key], onKey: true, rule: 'unknown-key', problem: `"${key}" is not a key of "${kind}".`, fix };
    }
    if (kind === 'webhook') yield* secretRules(written, at);
    if (kind === 'poll') yield* pollRules(compiled, written, at);

    const { when, inputs = {} } = written;
    if (when !== undefined) yield* expressionRules(kind, [...at, 'when'], () => parseFormula(when));
    for (const [name, value] of Object.entries(inputs))
      yield* expressionRules(kind, [...at, 'inputs', name], () => parseInput(value));
    yield* inputRules(compiled.workflow, inputs, at, 'trigger');
  }
}

function* secretRules({ secret }: WrittenTrigger, at: Place): Generator<Complaint> {
  const fix = 'Write secret: HOOK_SECRET, and set HOOK_SECRET in .env to the value that the sender has.';
  if (secret === undefined)
    yield { at, rule: 'missing-key', problem: 'A webhook with no "secret" would let anyone start a run.', fix };
  // The value is not quoted, because it may be the secret itself.
  else if (!/^(?!whsec_)[A-Za-z_]\w*$/.test(secret))
    yield { at: [...at, 'secret'], rule: 'wrong-value', problem: '"secret" must be the name of a secret.', fix };
}

function* pollRules({ reader }: Compiled, written: WrittenTrigger, at: Place): Generator<Complaint> {
  const { poll, env = {}, key, every = '', timeout = '' } = written;
  compileNetwork(reader.file, at, written);
  if ([poll, ...Object.values(env)].some((text) => text?.includes('${{'))) {
    const problem = 'A poll runs before there is a run, so its command and its "env" cannot have ${{ }}.';
    yield { at: [...at, 'poll'], rule: 'template-in-run', problem, fix: 'Write the value itself, or use "secrets".' };
  }
  for (const [name, value] of Object.entries({ every, timeout })) {
    if ((parseDuration(value) ?? MIN_EVERY_MS) < MIN_EVERY_MS)
      yield {
        at: [...at, name],
        rule: 'wrong-value',
        problem: `"${name}" is under a second.`,
        fix: 'Give 1s or more.',
      };
  }
  if (key !== undefined) yield* expressionRules('poll', [...at, 'key'], () => parseFormula(key));
}

function* expressionRules(kind: Kind, at: Place, parse: () => Computed): Generator<Complaint> {
  const names = `Read ${list([...(kind === 'poll' ? ['item'] : []), ...EVENT_FIELDS[kind].map((it) => `event.${it}`)])}.`;
  try {
    for (const [root, field] of parse().references) {
      if (root === 'item' && kind === 'poll') continue;
      if (root !== 'event') yield { at, rule: 'unknown-name', problem: `"${root}" means nothing here.`, fix: names };
      else if (field !== undefined && !EVENT_FIELDS[kind].includes(field))
        yield { at, rule: 'unknown-name', problem: `This event has no field "${field}".`, fix: names };
    }
  } catch (error) {
    if (!(error instanceof ExpressionSyntaxError)) throw error;
    const fix = `${names} A name with a hyphen goes in brackets, such as event.headers['user-agent'].`;
    yield { at, rule: 'expression', problem: `The expression is not valid: ${error.message}.`, fix };
  }
}
