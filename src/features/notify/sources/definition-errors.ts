import { ENGINE } from '../../../core/access/actor.ts';
import { CountersignError } from '../../../core/errors.ts';
import { PROJECT_STREAM, workflowStream } from '../../../core/journal/streams.ts';
import { count } from '../../../core/text/words.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import type { Project } from '../../../host/project/project.ts';
import { loadSettings } from '../../../host/project/settings.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { brokenTopic } from '../model/notice.ts';
import { hasTopic } from '../store.ts';

const QUOTED_ERRORS = 3;

/**
 * Records that a workflow's files have errors or, if `errors` is empty, that they have none. `workflow` is null for the
 * project's own files. Returns false if that was already recorded.
 */
export async function recordErrors(runtime: Runtime, workflow: string | null, errors: string): Promise<boolean> {
  const { store } = runtime;
  const isKnown = async (db: typeof store.db): Promise<boolean> =>
    (await hasTopic(db, brokenTopic(workflow))) === Boolean(errors);
  if (await isKnown(store.db)) return false;
  const stream = workflow === null ? PROJECT_STREAM : workflowStream(workflow);
  const event = errors
    ? ({ type: 'definition.broken', workflow, errors } as const)
    : ({ type: 'definition.mended', workflow } as const);
  return store.write(async (tx) => {
    await tx.lock(stream);
    if (await isKnown(tx.db)) return false;
    await tx.append(stream, [newEvent(runtime, ENGINE, event)]);
    return true;
  });
}

export function describeErrors(problems: Problem[]): string {
  const quoted = problems
    .slice(0, QUOTED_ERRORS)
    .map(({ file, line, column, message }) => `${file}:${line}:${column} ${message}`);
  const rest = problems.length - QUOTED_ERRORS;
  return [...quoted, ...(rest > 0 ? [`And ${count(rest, 'more error')}.`] : [])].join('\n');
}

/** Sends a notice if a run could not be planned for errors in its files: under cron, nobody reads the error itself. */
export async function notifyOfErrors(
  project: Project,
  workflow: string,
  error: unknown,
  open: () => Promise<Runtime>,
): Promise<void> {
  if (!(error instanceof CountersignError) || error.kind !== 'definition' || !project.workflowFile(workflow)) return;
  const errors = describeErrors(error.problems.filter(isError));
  const { settings, problems } = loadSettings(project);
  if (!errors || problems.some(isError) || settings.notify.length === 0) return;
  try {
    const runtime = await open();
    await withFeatures(runtime, undefined, () => recordErrors(runtime, workflow, errors));
  } catch {
    // The caller is about to report the original error, which is more useful than this one.
  }
}

/** Records that a workflow's files are valid again, so that later errors cause a new notice. */
export async function clearErrorNotice(runtime: Runtime, workflow: string): Promise<void> {
  if (runtime.settings().notify.length > 0 && runtime.project.workflowFile(workflow))
    await recordErrors(runtime, workflow, '');
}
