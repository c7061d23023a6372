import { isObject } from '../../../../core/json/json.ts';
import { flatten, type Step, type Trigger } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { readId, readName } from './ids.ts';
import type { Scope } from './scope.ts';

export function readTriggers(owner: Entry, { notes }: Scope): Trigger[] {
  const given = owner.get('triggers');
  return (isObject(given.value) ? [given] : given.items()).map((entry) => {
    const workflow = entry.allowKeys('workflow description passContext', notes).get('workflow').text();
    const passes = entry
      .get('passContext')
      .items()
      .map((name) => readName(name.text(), name));
    const base = { id: `run-${readId(entry.get('workflow'), notes)}`, description: entry.prose('description') };
    return { ...base, kind: 'trigger', workflow, passes, actions: [], at: entry.at };
  });
}

/** A trigger runs where a step starts its workflow, or else in the loop whose item it passes, or else last. */
export function withTriggers(steps: Step[], activity: Entry, scope: Scope): Step[] {
  const starters = flatten(steps).filter((step) => step.kind === 'trigger');
  const unplaced = readTriggers(activity, scope).filter(({ workflow, passes }) => {
    const own = starters.filter((step) => step.workflow === workflow);
    for (const step of own) step.passes.push(...passes);
    return own.length === 0;
  });
  const last = unplaced.filter((trigger) => {
    const loops = flatten(steps).filter((step) => step.kind === 'loop');
    const loop =
      loops.find(({ repeat }) => repeat.type === 'forEach' && trigger.passes.includes(repeat.variable ?? '')) ??
      (/\b(each|every|per)\b/i.test(trigger.description ?? '') ? loops[0] : undefined);
    loop?.steps.push(trigger);
    return !loop;
  });
  return [...steps, ...last];
}
