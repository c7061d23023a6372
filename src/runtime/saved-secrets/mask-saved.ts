import { chmodSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import { Masker } from '../../core/masking/mask.ts';
import { mayBeCredential } from '../../core/masking/parts.ts';
import type { Secret } from '../../core/masking/search.ts';
import { count, list } from '../../core/text/words.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { STEPS_FOLDER } from '../../host/evidence/attempt-folder.ts';
import { statOf } from '../../host/files/files.ts';
import { contains, foldersAbove, followed } from '../../host/files/links.ts';
import { newId } from '../../host/ids.ts';
import { WORKFLOW_FILES } from '../../host/project/project.ts';
import { arrangeMounts, existing, type Layout, stateAt } from '../../host/sandbox/layout/mounts.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { passwordsOf } from '../runs/run-secrets.ts';
import { findSaved, readSame, type SavedFile, secretsIn } from './find-saved.ts';
import { SearchedFiles, stampOf } from './searched-files.ts';

const COPIES_FOLDER = 'masked-files';

/**
 * Shows a read-only, masked copy in place of each file that has a secret which the step was not given. The real files
 * are not touched. `job.env` is the attempt's whole environment.
 */
export async function maskSavedSecrets(run: ActiveRun, step: TaskStep, job: Job, layout: Layout): Promise<Layout> {
  const { project } = run.runtime;
  // A confined script computes with its files, so it would build, archive or commit the masks.
  if (step.kind !== 'agent' || run.purpose.place(run, step).onlyWritesIn) return layout;
  const withheld = withheldSecrets(run, step, job);
  const sought = withheld.filter(({ name, value }) => mayBeCredential(name ?? '', value));
  if (sought.length === 0) return layout;
  const workdir = step.workdir ? followed(job.cwd) : undefined;
  // Each value gets a name of its own, so that a file's new secret is told apart from one that is committed there.
  const finder = new Masker(sought.map(({ value }, index) => ({ name: String(index), value })));
  const searched = new SearchedFiles(project, run.state.workflow.name, sought);
  const skipped = new Set(existing([...(layout.hidden ?? []), ...(layout.emptied ?? [])]));
  const found = await findSaved(placesToSearch(run, layout, workdir), skipped, finder, searched);
  if (found.length === 0) return layout;
  const editable = await stayEditable(run, found, layout, workdir, finder);
  const saved = found.filter(({ path }) => !editable.has(path));
  if (saved.length > LIMITS.savedSecretFiles) {
    const names = new Set(saved.flatMap(({ names }) => names.map((index) => sought[Number(index)]?.name ?? '')));
    throw new StepError(
      `${count(saved.length, 'file')} that the step could read, such as ${project.shorten(saved[0]?.path ?? '')}, have a secret that it was not given (${list([...names])}). A sandbox can mask ${LIMITS.savedSecretFiles}. Remove some, or add the secret to the step's "secrets".`,
    );
  }
  const [replaced, hidden] = [[...(layout.replaced ?? [])], [...(layout.hidden ?? [])]];
  for (const file of saved) {
    const from = file.stats.size <= LIMITS.readBytes ? await maskedCopy(run, file, withheld) : undefined;
    if (from) replaced.push({ path: file.path, from });
    else hidden.push(file.path);
  }
  return { ...layout, replaced, hidden };
}

/** Every value of a secret in the project that the step has neither by name nor in a variable. */
function withheldSecrets(run: ActiveRun, step: TaskStep, job: Job): Secret[] {
  const { secrets, names } = run.secrets();
  const given = Object.values({ ...job.secrets, ...step.secrets });
  const { created } = run.state;
  const passwords = [...passwordsOf(run.snapshot, created), ...(created.passwords ?? [])];
  return [
    ...secrets.allValues([...names, ...secrets.past.names()].filter((name) => !given.includes(name)).sort()),
    ...passwords.map((value) => ({ name: "a URL's password", value })),
  ].filter(({ value }) => !Object.values(job.env ?? {}).includes(value));
}

/** What the step sees of the project, and its `workdir`. Attempts' folders have masked copies of their own. */
function placesToSearch(run: ActiveRun, layout: Layout, workdir: string | undefined): string[] {
  const { root, dataDir, runsDir } = run.runtime.project;
  const runs = followed(runsDir);
  const own = existing([root, dataDir, run.folder, ...(workdir ? [workdir] : [])]);
  const hidden = existing(layout.hidden ?? []);
  const isOfAttempt = (path: string): boolean =>
    contains(runs, path) && path.slice(runs.length).split('/')[2] === STEPS_FOLDER;
  return existing([...(layout.visible ?? []), ...(layout.writable ?? [])])
    .flatMap((path) => (own.some((place) => contains(place, path)) ? path : own.filter((it) => contains(path, it))))
    .filter((path) => !isOfAttempt(path) && !hidden.some((place) => contains(place, path)))
    .filter((path) => path !== followed(dataDir));
}

/**
 * The files that the step may write and that no script put the secret in: a staged copy of the workflow's YAML, and files
 * that have the secret in git's latest commit too, where the step could read it anyway.
 */
async function stayEditable(
  run: ActiveRun,
  found: SavedFile[],
  layout: Layout,
  workdir: string | undefined,
  finder: Masker,
): Promise<Set<string>> {
  const mounts = arrangeMounts('agent', layout);
  const isWritable = (path: string): boolean => stateAt('agent', mounts, path) === 'writable';
  const writable = found.filter(({ path }) => isWritable(path));
  const editable = new Set(WORKFLOW_FILES.map((name) => join(followed(run.folder), name)).filter(isWritable));
  const topOf = ({ path }: SavedFile): string => foldersAbove(path).find((it) => statOf(join(it, '.git'))) ?? '';
  for (const top of new Set(writable.map(topOf))) {
    if (!top || !(isWritable(top) || (workdir && contains(top, workdir)))) continue;
    const { committedTexts } = await import('../../host/git/index.ts');
    const files = writable.filter((file) => topOf(file) === top);
    const paths = files.map(({ path }) => path);
    // If git cannot read the repository, its files stay masked.
    const committed = await committedTexts(top, paths).catch((error) => {
      if (error instanceof StepError) return undefined;
      throw error;
    });
    for (const { path, names } of files) {
      const known = await secretsIn([committed?.get(path) ?? Buffer.alloc(0)], finder);
      if (names.every((name) => known.includes(name))) editable.add(path);
    }
  }
  return editable;
}

/** The copy is in the run's folder, where later turns use it again and `prune` removes it. Undefined if the file has gone. */
async function maskedCopy(run: ActiveRun, file: SavedFile, secrets: Secret[]): Promise<string | undefined> {
  const { evidence } = run.runtime;
  const name = join(run.id, COPIES_FOLDER, sha256(JSON.stringify([stampOf(file.stats), secrets])));
  if (statOf(evidence.path(name))) return evidence.path(name);
  const written = statOf(file.path) && (await evidence.put(newId(name), readSame(file), new Masker(secrets)));
  if (!written) return undefined;
  chmodSync(evidence.path(written.path), (file.stats.mode & 0o555) | 0o400);
  renameSync(evidence.path(written.path), evidence.path(name));
  return evidence.path(name);
}
