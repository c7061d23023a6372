import type { Content } from '../../../core/decisions/decision.ts';
import { StepError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { commitsOf } from '../../../core/next/consent/commits.ts';
import { outputOf, type RunState } from '../../../core/next/state.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import { toText } from '../../../host/git/command.ts';
import type { Shown } from '../../../host/git/review/review.ts';
import {
  hashOfListing,
  type Listing,
  listOutput,
  MISSING,
  STDOUT_CUTS_ENTRY,
} from '../../../runtime/decisions/content.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { StandingConsent } from '../model/standing-consents.ts';
import type { Subject } from '../model/statement.ts';

/** The files and commits that a consent covers, by the digests of their real bytes. */
export async function subjectsOf(
  runtime: Runtime,
  { state, gate, decision, content }: StandingConsent,
): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const item of content) {
    if (item.hash === MISSING) continue;
    if (item.type === 'file') subjects.push(file(item.path, item.hash));
    else if (item.type === 'step') subjects.push(...(await outputFiles(runtime, state, item)));
    else {
      const made = commitsOf(gate).filter(({ folder }) => folder === item.path);
      const commits = made.map(({ step, commit, tree }) => ({
        name: step,
        digest: { gitCommit: commit, gitTree: tree },
      }));
      subjects.push(...commits, ...changedFiles(runtime, item));
    }
  }
  // A statement needs a subject, and all that was approved at such a gate is its question.
  return subjects.length > 0 ? subjects : [file(`${gate.path}/question`, sha256(decision.message))];
}

function file(name: string, hash: string): Subject {
  return { name, digest: { sha256: hash } };
}

function changedFiles({ evidence }: Runtime, { shown, checkout, path }: Content & { type: 'git' }): Subject[] {
  const files = shown ? (JSON.parse(evidence.readVerified(shown)) as Shown).files : [];
  return files.flatMap(([name, version]) =>
    version?.bytesHash ? file(`${checkout ?? path}/${toText(name)}`, version.bytesHash) : [],
  );
}

/**
 * A gate records one hash for all of a step's output, and this finds the listing that has that hash. It is the sealed
 * one, unless a reviewer edited the output and then approved that. Undefined if that edit is no longer on the disk.
 */
export async function approvedListing(runtime: Runtime, state: RunState, item: Content): Promise<Listing | undefined> {
  if (item.type !== 'step' || item.dir === undefined) return undefined;
  const sealed = sealedListing(attemptOf(state, item));
  const listing = hashOfListing(sealed) === item.hash ? sealed : await listOutput(runtime, item.dir);
  return hashOfListing(listing) === item.hash ? listing : undefined;
}

function attemptOf({ visits }: RunState, item: Content & { type: 'step' }): AttemptRecord | undefined {
  const visit = visits.get(item.visit ?? '');
  return isTask(visit) ? [...visit.own.attempts, outputOf(visit)].find((it) => it?.dir === item.dir) : undefined;
}

async function outputFiles(runtime: Runtime, state: RunState, item: Content & { type: 'step' }): Promise<Subject[]> {
  const { dir, step } = item;
  if (dir === undefined) return [];
  const attempt = attemptOf(state, item);
  const listing = await approvedListing(runtime, state, item);
  if (!listing) {
    runtime.warn(
      `The receipt leaves out the output of "${step}": it is no longer the edited version that was approved.`,
    );
    return [];
  }
  const [[, logged] = [], ...rest] = listing;
  const isMasked = rest[0]?.[0] === STDOUT_CUTS_ENTRY;
  const printed = isMasked ? attempt && unmaskedStdoutHash(runtime, attempt, logged ?? '') : logged;
  return [
    ...(printed ? [file(`${item.visit}/stdout`, printed)] : []),
    ...rest
      .slice(isMasked ? 1 : 0)
      .flatMap(([name, digest]) => (digest ? file(`${item.visit}/out/${name}`, digest) : [])),
  ];
}

/** The listing that `listOutput` gave when the attempt had just been sealed. */
function sealedListing(attempt: AttemptRecord | undefined): Listing {
  const { records = {}, files = {}, stdoutCuts } = attempt?.result ?? {};
  // A folder's contents are walked before its next sibling, so a slash must sort before every other character.
  const order = (name: string): string => name.replaceAll('/', '\0');
  const names = Object.keys(files).sort((a, b) => (order(a) < order(b) ? -1 : 1));
  return [
    [STDOUT, records[STDOUT]?.hash ?? null],
    ...(stdoutCuts ? ([[STDOUT_CUTS_ENTRY, stdoutCuts.hash]] satisfies Listing) : []),
    ...names.map((name): Listing[number] => [name, files[name]?.hash ?? null]),
  ];
}

/** The log has `***` where later steps get a secret, so its own hash is not that of what they send. */
function unmaskedStdoutHash({ evidence, warn }: Runtime, attempt: AttemptRecord, logged: string): string | undefined {
  try {
    const printed = evidence.stdout(attempt);
    evidence.readVerified({ path: `${attempt.dir}/${STDOUT}`, hash: logged });
    return sha256(printed);
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    warn(`The receipt leaves out the stdout of ${attempt.dir}, since ${error.message}.`);
    return undefined;
  }
}
