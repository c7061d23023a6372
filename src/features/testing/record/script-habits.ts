import { join } from 'node:path';
import type { ScriptStep } from '../../../core/workflow/workflow.ts';
import { readSource } from '../../../host/project/source.ts';
import { namedFiles } from '../../../host/project/workflows/step-files.ts';
import type { Suite } from '../runner/suite.ts';
import type { RecordedVisit } from './recording.ts';

const USES_NETWORK = /\b(curl|wget|ssh|scp|rsync|urllib|requests|httpx|axios)\b|\bfetch\(|https?:\/\/|\/dev\/tcp\//;
const USES_CLOCK = /date|time|\bnow\b|today|EPOCH|%\(/i;

/** A script that hides a failed download still succeeds in a test, and would leave later steps nothing to work on. */
export function usesNetwork(suite: Suite, visit: RecordedVisit, step: ScriptStep): boolean {
  return Boolean(step.network?.length) || USES_NETWORK.test(sourceOf(suite, visit, step));
}

/**
 * Whether the state explains why a script gives other output in a test than it really did. A run does not keep the state
 * that it started with. A script that reads the clock is left out, since two replays may agree only by being close in time.
 */
export function differsByState(suite: Suite, visit: RecordedVisit, step: ScriptStep): boolean {
  const source = sourceOf(suite, visit, step);
  return source.includes('STATE_DIR') && !USES_CLOCK.test(source);
}

/** A step's command, and the text of the scripts that it names. */
function sourceOf({ host, folders }: Suite, { workflow }: RecordedVisit, step: ScriptStep): string {
  const folder = folders.get(workflow)?.real ?? join(host.project.workflowsDir, workflow);
  const sources = namedFiles(step, folder, folder).code.map((path) => readSource(host.project, path));
  return [step.command, ...sources.map((source) => ('text' in source ? source.text : ''))].join('\n');
}
