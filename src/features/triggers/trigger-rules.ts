import type { Compiled } from '../../core/workflow/compile/compile.ts';
import type { Complaint } from '../../core/yaml/yaml-file.ts';
import type { Project } from '../../host/project/project.ts';
import { afterRules } from './after/after-rules.ts';
import { onRules } from './model/on/on-rules.ts';
import { scheduleRules } from './model/schedule-rules.ts';

/** A trigger fires with nobody there, so whatever would keep it from starting a run is an error for `validate`. */
export function triggerRules(compiled: Compiled, project: Project): Complaint[] {
  return [...scheduleRules(compiled), ...onRules(compiled), ...afterRules(compiled, project)];
}
