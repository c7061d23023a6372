import { list, suggest } from '../../../core/text/words.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Step, TaskStep } from '../../../core/workflow/workflow.ts';
import type { Complaint, Place } from '../../../core/yaml/yaml-file.ts';
import type { StepNames } from './step-names.ts';
import { answerOf, entriesAt, standInsOf } from './test-case.ts';
import type { StandIn, TestSpec } from './test-schema.ts';

/** A relative path that stays inside the folder that it starts from. */
const INSIDE = /^(?![/~])(?!(.*\/)?\.\.(\/|$))[^\0]+$/;

/** Why a step must not really run in a test, if it must not. It completes a sentence that starts with the step's id. */
export function whyNeedsStandIn(step: TaskStep): string | undefined {
  // A checkout's secrets are for its remote, which a test never reaches.
  const secrets = step.kind === 'checkout' ? [] : Object.values(step.secrets);
  if (step.kind === 'agent') return 'is an agent step';
  if (step.once) return 'has "once"';
  return secrets.length > 0 ? `names the secret ${list(secrets)}` : undefined;
}

/** The mistakes in a test that can be found without running it. */
export function* testRules(spec: TestSpec, names: StepNames): Generator<Complaint> {
  const sections: [Place, object | undefined][] = [
    [['steps'], spec.steps],
    [['answers'], spec.answers],
    [['expect', 'steps'], spec.expect?.steps],
  ];
  for (const [at, section = {}] of sections)
    for (const key of Object.keys(section).filter((given) => names.stepsNamed(given).length === 0)) {
      const fix = suggest(key, [...new Set(names.all.map(({ name }) => names.shortest(name)))]);
      yield { at: [...at, key], onKey: true, rule: 'unknown-step', problem: `No step has the id "${key}".`, fix };
    }

  for (const key of Object.keys(spec.steps ?? {}))
    for (const { step } of names.stepsNamed(key))
      for (const [standIn, at] of standInsOf(spec, key)) yield* standInRules(step, standIn, at);
  for (const [key, given] of Object.entries(spec.answers ?? {}))
    for (const { step } of names.stepsNamed(key))
      for (const [answer, at] of entriesAt(given, ['answers', key]))
        yield* answerRules(step, answerOf(answer).option, at);
  yield* pathRules(spec.state, ['state']);
  yield* pathRules(spec.expect?.files, ['expect', 'files']);

  if (spec.expect?.status === 'passed_over' && !spec.event && !spec.body_file)
    yield wrong(['expect', 'status'], 'Only an event can be passed over.', 'Give the test an "event".');
}

function* standInRules(step: Step, standIn: StandIn, at: Place): Generator<Complaint> {
  const allowed = keysFor(step);
  if (typeof allowed === 'string') return yield wrong(at.slice(0, 2), `"${step.id}" takes no stand-in.`, allowed);
  for (const key of Object.keys(standIn).filter((given) => !allowed.some((known) => known === given)))
    yield wrong([...at, key], `A stand-in for "${step.id}" cannot have "${key}".`, `Use one of: ${list(allowed)}.`);

  const [first, second] = ['text', 'text_file', ...(step.kind === 'run' ? ['json'] : [])].filter(
    (key) => key in standIn,
  );
  if (second) yield wrong([...at, second], `"${second}" cannot go with "${first}".`, 'Keep one of them.');
  if (standIn.timed_out && step.kind === 'wait' && step.timeoutMs === undefined)
    yield wrong([...at, 'timed_out'], `"${step.id}" has no timeout.`, 'Give the step one, or let its signal come.');
  yield* pathRules(standIn.files, [...at, 'files']);
  yield* pathRules(standIn.writes, [...at, 'writes']);
}

/** The keys that a step's stand-in can have or, if it can have none, what to do instead. */
function keysFor(step: Step): (keyof StandIn)[] | string {
  switch (step.kind) {
    case 'run':
    case 'agent':
      return [
        'text',
        'text_file',
        'json',
        'files',
        'writes',
        'stderr',
        'exit_code',
        'error',
        'timed_out',
        'skip_expect',
      ];
    case 'checkout':
      return ['files', 'exit_code', 'error', 'timed_out'];
    case 'workflow':
      return ['json', 'error'];
    case 'wait':
      return step.form === 'signal' ? ['json', 'timed_out'] : [];
    case 'checkpoint':
      return 'It is a gate. Put its option under "answers".';
    case 'group':
      return 'It is a group. Give stand-ins to the steps inside it.';
    case 'set':
    case 'goto':
    case 'stop':
      return 'It starts nothing, so leave it out.';
  }
}

function* answerRules(step: Step, option: string, at: Place): Generator<Complaint> {
  if (isTask(step)) return;
  if (step.kind !== 'checkpoint')
    return yield wrong(at.slice(0, 2), `"${step.id}" asks no question.`, 'Name a checkpoint step.');
  const ids = step.options.map(({ id }) => id);
  if (!ids.includes(option)) yield wrong(at, `"${step.id}" has no option "${option}".`, suggest(option, ids));
}

function* pathRules(files: object | undefined, at: Place): Generator<Complaint> {
  for (const name of Object.keys(files ?? {}).filter((given) => !INSIDE.test(given)))
    yield wrong([...at, name], `"${name}" leads out of the step's folders.`, 'Give a relative path with no "..".');
}

function wrong(at: Place, problem: string, fix: string): Complaint {
  return { at, onKey: true, rule: 'wrong-value', problem, fix };
}
