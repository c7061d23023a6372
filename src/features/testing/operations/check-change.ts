import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { list } from '../../../core/text/words.ts';
import { isInside, removeTree } from '../../../host/files/files.ts';
import { inRealFolder } from '../../../host/files/links.ts';
import { workflowFileIn } from '../../../host/project/project.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { copyEntry } from '../../../host/staging/tree.ts';
import type { StagedChange, WorkflowTests } from '../../../runtime/feature/workflow-tests.ts';
import { findTests, testFilesIn } from '../files/find-tests.ts';
import { runSuite } from '../runner/run-suite.ts';
import { loadSuite } from '../runner/suite.ts';
import { temporaryFolder } from '../scratch/scratch.ts';

/** Runs a workflow's tests on its folder as it would be after a staged change. */
export const WORKFLOW_TESTS: WorkflowTests = {
  filesIn: testFilesIn,

  async check(runtime, change, signal) {
    const { project } = runtime;
    const { workflow, folder, source, changes, isByAgent } = change;
    const before = testFilesIn(project, folder);
    if (before.length === 0) return [];
    const guarded = isByAgent ? [...before, ...testFilesIn(project, source)] : [];
    const touched = changes.filter(({ path, after }) =>
      guarded.some(
        (test) => isInside(`/${test}`, `/${path}`) || (after?.kind !== 'folder' && isInside(`/${path}`, `/${test}`)),
      ),
    );
    if (touched.length > 0)
      throw new StepError(
        `It changed ${list(touched.map(({ path }) => path))}. An agent cannot change the workflow's tests.`,
      );

    const staged = temporaryFolder();
    try {
      await copyWithChanges(change, staged);
      const path = project.workflowFile(workflow) ?? workflowFileIn(folder) ?? '';
      const suite = await loadSuite(runtime, { name: workflow, path }, staged);
      const results = await runSuite(suite, findTests(project, isByAgent ? folder : staged), { signal });
      return results.map(({ name, passed, problems }) => ({
        check: `test: ${name}`,
        passed,
        ...(!passed && { detail: problems.join('\n').replaceAll(staged, project.shorten(join(path, '..'))) }),
      }));
    } finally {
      await removeTree(staged);
    }
  },
};

/** A staged copy may have only some of the folder's files, so its changes are applied to a copy of the whole. */
async function copyWithChanges({ folder, source, changes }: StagedChange, to: string): Promise<void> {
  await copyFolder(folder, to);
  for (const { path, before, after } of changes) {
    const target = join(to, path);
    // An earlier change may have made a link of a folder above, and nothing may be written or removed through that.
    if (!isInside(to, inRealFolder(target))) continue;
    // A folder that the copy has lost may still have files that the copy left out.
    if (before?.kind === 'folder' && !after) continue;
    if (before || after?.kind !== 'folder') await removeTree(target);
    await copyEntry(source, path, target);
  }
}
