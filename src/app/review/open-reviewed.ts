import { contentOf, type Decision } from '../../core/decisions/decision.ts';
import { CountersignError } from '../../core/errors.ts';
import type { SideName } from '../../core/review/changed-file.ts';
import { decodeVerbatim } from '../../core/text/decode.ts';
import { previewText } from '../../core/text/preview.ts';
import { suggest } from '../../core/text/words.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import { notAsAsked } from '../../runtime/review/file-versions.ts';
import { type ReviewedDiff, reviewedDiff } from '../../runtime/review/reviewed-diff.ts';
import { isIntact, readReviewed, reviewedFiles } from '../../runtime/review/reviewed-files.ts';
import type { App } from '../app.ts';
import { type OpenFile, openEvidence } from '../evidence/evidence-files.ts';
import { counterpartIn, earlierRounds } from './earlier-rounds.ts';

/** A part of a presentation, by its indexes there. */
export interface ReviewedAddress {
  item: number;
  /** A file of the item, or the id of an earlier decision for the changes since that one. */
  source: { file: number } | { since: string };
  /** One file of a diff. With `side`, that version of the file in place of its diff. */
  change?: number | undefined;
  side?: SideName | undefined;
}

/** Opens what a presentation left out. It comes from evidence, and is refused unless it is what the decision names. */
export async function openReviewed(app: App, id: string, address: ReviewedAddress): Promise<OpenFile> {
  const { item, source, change, side } = address;
  const decision = await readDecision(app.store, id);
  const content = contentOf(decision)[item];
  if (!content) throw noSuchFile(decision);
  if ('since' in source) {
    const earlier = (await earlierRounds(app, decision)).find((round) => round.id === source.since);
    const { compareContent } = await import('../../runtime/review/compare-content.ts');
    const compared = await compareContent(app, earlier && counterpartIn(earlier, content), content);
    const opened = typeof compared !== 'string' && openChange(compared, change, side, false);
    if (!opened) throw noSuchFile(decision);
    return opened;
  }
  const file = reviewedFiles(app.evidence, content)[source.file];
  if (!file?.path) throw noSuchFile(decision);
  if (!(await isIntact(app, content))) throw notAsAsked(file.name);
  if (change === undefined) return openEvidence(app, file.path, file.name, file.masked);
  const diff = reviewedDiff(app.evidence, content, file);
  const opened = diff && openChange(diff, change, side, file.masked);
  if (!opened) throw noSuchFile(decision);
  return opened;
}

function openChange(
  { sections, versionOf }: ReviewedDiff,
  change: number | undefined,
  side: SideName | undefined,
  masked: boolean,
): OpenFile | undefined {
  const section = sections[change ?? -1];
  if (!section) return undefined;
  const name = side === 'before' ? section.oldPath : side ? section.path : `${section.path}.diff`;
  const data = side ? versionOf(section, side)?.copy?.read() : Buffer.from(decodeVerbatim(section.bytes));
  return data && { name, fd: undefined, data, bytes: data.length, masked };
}

/** The whole text of each reviewed file, or the whole diff of each changed file, that has this name. */
export async function reviewedText(app: App, id: string, name: string): Promise<{ text: string; isDiff: boolean }[]> {
  const decision = await readDecision(app.store, id);
  const names: string[] = [];
  const found: { text: string; isDiff: boolean }[] = [];
  for (const content of contentOf(decision)) {
    for (const file of reviewedFiles(app.evidence, content)) {
      const sections = reviewedDiff(app.evidence, content, file)?.sections ?? [];
      names.push(file.name, ...sections.map(({ path }) => path));
      for (const { path, bytes } of sections)
        if (path === name) found.push({ text: decodeVerbatim(bytes), isDiff: true });
      if (file.name !== name) continue;
      if (!(await isIntact(app, content))) throw notAsAsked(name);
      const text = previewText(readReviewed(file)) ?? `It is not text. Open it at ${file.path}`;
      found.push({ text, isDiff: sections.length > 0 });
    }
  }
  if (found.length > 0) return found;
  throw new CountersignError('not_found', `${id} reviews no file "${name}".`, { hint: suggest(name, names) });
}

/** One version of a file that a git review changes. */
export async function reviewedVersion(
  { store, evidence }: App,
  id: string,
  name: string,
  side: SideName,
): Promise<Buffer> {
  for (const content of contentOf(await readDecision(store, id))) {
    const diffs = reviewedFiles(evidence, content).flatMap((file) => reviewedDiff(evidence, content, file) ?? []);
    for (const { sections, versionOf } of diffs) {
      const section = sections.find(({ path }) => path === name);
      const copy = section && versionOf(section, side)?.copy;
      if (copy) return copy.read();
    }
  }
  throw new CountersignError('not_found', `${id} has no copy of "${name}" as it was ${side} the change.`, {
    hint: `"countersign show ${id}" lists the changed files.`,
  });
}

function noSuchFile({ id }: Decision): CountersignError {
  return new CountersignError('not_found', `${id} has no such file under review.`);
}
