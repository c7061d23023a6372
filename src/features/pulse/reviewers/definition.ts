import { compileWorkflow } from '../../../core/definition/compile.ts';
import type { PulseSettings } from '../../../core/definition/pulse-settings.ts';
import type { Workflow } from '../../../core/definition/workflow.ts';
import { YamlFile } from '../../../core/definition/yaml-file.ts';
import { type Kept, openSnapshot, type Snapshot } from '../../../host/project/snapshot.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { PastRun } from '../past-runs.ts';

const TIMEOUT = '15m';

/**
 * A review is a run of one agent step, whose prompt its kind of turn supplies. It stands in the place of the
 * workflow's own file, and so has its folder.
 */
export function reviewDefinition(
  { evidence }: Runtime,
  latest: PastRun,
  module: string,
  { agent }: PulseSettings,
): Snapshot {
  const name = latest.summary.workflow;
  const { file } = openSnapshot(evidence, latest.history.definition).get(name) as Kept;
  const yaml = JSON.stringify({ steps: [{ id: module, prompt: module, agent, timeout: TIMEOUT }] });
  const compiled = compileWorkflow(name, new YamlFile(file, yaml), (path) => ({ name: path, text: '' }));
  return new Map([[name, { file, yaml, texts: {}, code: {}, workflow: compiled?.workflow as Workflow }]]);
}
