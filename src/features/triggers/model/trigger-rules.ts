import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import type { Complaint } from '../../../core/yaml/yaml-file.ts';
import { scheduleRules } from './schedule-rules.ts';
import type { TriggerKind } from './trigger.ts';

const RULES: Record<TriggerKind, (compiled: Compiled) => Iterable<Complaint>> = {
  schedule: scheduleRules,
};

/** A trigger fires with nobody there, so whatever would keep it from starting a run is an error for `validate`. */
export function triggerRules(compiled: Compiled): Complaint[] {
  return Object.values(RULES).flatMap((rules) => [...rules(compiled)]);
}
