import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { correctedContent, firstApproval } from '../../core/decisions/answers.ts';
import type { Content, Decision, Question, Subject } from '../../core/decisions/decision.ts';
import { contentOf } from '../../core/decisions/decision.ts';
import { refusal, StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { STDOUT_CUTS } from '../../host/evidence/originals.ts';
import { chunksOf, currentHash, statOf, walk } from '../../host/files/files.ts';
import type { Runtime } from '../runtime.ts';
import { captureTree, hashOfTree } from './git-content.ts';

/** The hash of a file or a tree that is not there. */
export const MISSING = 'missing';

/**
 * Hashes what a gate reviews. A file or a diff is also copied into `folder` from the same bytes that were hashed, so a
 * person sees exactly what their answer covers, apart from masked secrets. A step's output needs no copy, because it is
 * already evidence.
 */
export async function capture(
  runtime: Runtime,
  subjects: Subject[],
  folder: string,
  masker: Masker,
  commitMessage = '',
): Promise<Content[]> {
  const { project, evidence } = runtime;
  const content: Content[] = [];
  for (const [index, subject] of subjects.entries()) {
    const path = subject.type === 'step' ? '' : project.expand(subject.path);
    if (subject.type === 'step' || !isThere(runtime, subject.type, path)) {
      const masked = subject.type === 'step' && subject.dir !== undefined && evidence.hasMasked(subject.dir);
      content.push({ ...subject, hash: await hashOf(runtime, subject), ...(masked && { masked }) });
    } else if (subject.type === 'git') {
      content.push(await captureTree(runtime, subject, `${folder}/${index + 1}`, masker, commitMessage));
    } else {
      const hash = createHash('sha256');
      const hashed = async function* (): AsyncGenerator<Buffer> {
        for await (const chunk of chunksOf(path)) {
          hash.update(chunk);
          yield chunk;
        }
      };
      const snapshot = await evidence.put(`${folder}/${index + 1}/${masker.name(basename(path))}`, hashed(), masker);
      content.push({ ...subject, hash: hash.digest('hex'), snapshot });
    }
  }
  return content;
}

/** A decision's question with the real values in place of any that were masked. */
export function unmaskedQuestion(evidence: Evidence, decision: Decision): Question {
  return unmask(evidence, { question: decision, unmasked: decision.unmasked }).question;
}

/**
 * Describes how the content of an open decision has changed, if it has. Content that cannot be read throws an error,
 * and does not count as a change.
 */
export async function changeSinceAsked(runtime: Runtime, decision: Decision): Promise<string | undefined> {
  const { id, run, status } = decision;
  if (status !== 'open') return undefined;
  try {
    const question = unmaskedQuestion(runtime.evidence, decision);
    const change = await firstChange(runtime, contentOf(decision), contentOf(question));
    const correction = firstApproval(decision)?.correction;
    // A reviewed file gets its correction only with the last approval, which checks it then.
    if (change || !correction || contentOf(decision)[correction.index]?.type !== 'step') return change;
    return await firstChange(
      runtime,
      correctedContent(contentOf(decision), correction).slice(correction.index, correction.index + 1),
    );
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    const hint = `It stays open. Fix that and try again, or end the run with "countersign cancel ${run}".`;
    throw refusal('content_unreadable', `What ${id} reviews cannot be read. ${error.message}`, hint);
  }
}

/**
 * Describes the first difference between the content that a decision covers and the content now, if there is one. `now`
 * may name newer visits. Checks that are made together can share the cache `read`, so that each item is read once.
 */
export async function firstChange(
  runtime: Runtime,
  bound: Content[],
  now: Subject[] = bound,
  read = new Map<string, string>(),
): Promise<string | undefined> {
  for (const [index, subject] of now.entries()) {
    const was = bound[index];
    if (subject.type === 'step' && (was?.type !== 'step' || was.visit !== subject.visit || was.dir !== subject.dir)) {
      return `The step "${subject.step}" ran again`;
    }
    if (subject.type === 'git' && subject.checkout && !subject.base) return `The step "${subject.checkout}" ran again`;
    const kind = subject.type === 'git' ? `git ${subject.base?.hash} ${subject.shown?.hash}` : subject.type;
    const key = `${kind} ${subject.type === 'step' ? (subject.dir ?? `is ${subject.text}`) : subject.path}`;
    if (!read.has(key)) read.set(key, await hashOf(runtime, subject));
    if (was?.hash === read.get(key)) continue;
    const shown = was?.type === subject.type ? was : subject;
    if (shown.type === 'git' && shown.checkout) return `The checkout "${shown.checkout}" changed`;
    return shown.type === 'step'
      ? `The output of "${shown.step}" changed`
      : `The ${shown.type === 'git' ? 'git tree' : 'file'} ${shown.path} changed`;
  }
  return now.length === bound.length ? undefined : 'The reviewed steps changed';
}

/**
 * Hashes a subject from the disk. Even sealed evidence is read again, because a later step without a sandbox can write
 * to it.
 */
export async function hashOf(runtime: Runtime, subject: Subject): Promise<string> {
  if (subject.type !== 'step') {
    const path = runtime.project.expand(subject.path);
    if (!isThere(runtime, subject.type, path)) return MISSING;
    if (subject.type === 'file') return (await currentHash(path)) ?? MISSING;
    return hashOfTree(runtime, subject);
  }
  return subject.dir === undefined ? sha256(subject.text ?? '') : hashOfListing(await listOutput(runtime, subject.dir));
}

/** The hashes of an attempt's stdout, of the secrets cut out of it if there are any, and of its output files. */
export type Listing = [name: string, hash: string | null][];

export const STDOUT_CUTS_ENTRY = `../${STDOUT_CUTS}`;

export async function listOutput({ evidence }: Runtime, dir: string): Promise<Listing> {
  const output = evidence.outputDir({ dir });
  const hashes: Listing = [[STDOUT, await currentHash(evidence.path(dir, STDOUT))]];
  const cuts = evidence.path(dir, STDOUT_CUTS);
  if (statOf(cuts)) hashes.push([STDOUT_CUTS_ENTRY, await currentHash(cuts)]);
  for (const { path, entry } of statOf(output)?.isDirectory() ? walk(output) : []) {
    if (!entry.isDirectory()) hashes.push([path, entry.isFile() ? await currentHash(join(output, path)) : null]);
  }
  return hashes;
}

export function hashOfListing(listing: Listing): string {
  return sha256(JSON.stringify(listing));
}

function isThere({ project }: Runtime, type: 'file' | 'git', path: string): boolean {
  const stats = statOf(path);
  if (stats && project.isHidden(path))
    throw new StepError(`${project.shorten(path)} leads to the store or to secrets, which a gate does not show.`);
  return (type === 'git' ? stats?.isDirectory() : stats?.isFile()) === true;
}
