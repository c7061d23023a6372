import { join } from 'node:path';
import { fenced, fill } from '../../../../core/text/fill.ts';
import { list } from '../../../../core/text/words.ts';
import { isInside } from '../../../../host/files/files.ts';
import { followed } from '../../../../host/files/links.ts';
import type { InstructionFile } from '../../../../host/project/instruction-files.ts';
import { workdirOf } from '../../../attempt/job.ts';
import type { PromptPart } from '../../kind.ts';
import { originalInstructions } from '../original-instructions.ts';
import section from '../templates/repository.md?raw';
import { cutTo } from '../write-prompt.ts';

/** Of the room that is left, so that the workflow's knowledge has some too. */
const SHARE = 2 / 3;
/** For the section's own words, and for naming the files that do not fit. */
const FRAME_BYTES = 2000;
const SMALLEST_CUT_BYTES = 1000;

/** The `AGENTS.md` and `CLAUDE.md` of the step's `workdir`, and the like. An attached agent reads them by itself. */
export const repositoryInstructions: PromptPart = async (turn, room) => {
  const { run, runtime, visit, context } = turn;
  const workdir = workdirOf(run, visit.step, context);
  const found = await originalInstructions(turn, workdir);
  const agent = runtime.settings().agents.get(visit.step.agent);
  if (!found || !workdir || agent?.kind === 'attached') return undefined;

  const { top, files } = found;
  const profile = agent?.kind === 'acp' ? agent.acp : undefined;
  const here = followed(workdir);
  const read = files.filter((file) => isReadBy(profile, file, files));
  const above = read.filter(({ folder }) => isInside(join(top, folder), here));
  const below = read.filter((file) => !above.includes(file) && isInside(here, join(top, file.folder)));
  // CLAUDE.md is often a link to AGENTS.md, imports it, or is a copy of it.
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  const parts = [...above, ...below].flatMap((file) =>
    file.parts.flatMap(({ path, text }) =>
      isNew(path) && isNew(`${file.folder}\0${text}`) ? [{ path, text, isNeeded: above.includes(file) }] : [],
    ),
  );

  const shown: string[] = [];
  const leftOut: string[] = [];
  let left = Math.floor(room * SHARE) - FRAME_BYTES;
  for (const [index, { path, text, isNeeded }] of parts.entries()) {
    // A long file at the top must leave room for those nearer to the work.
    const later = parts.slice(index + 1).filter((part) => part.isNeeded);
    const allowed = Math.floor(Math.max(left / (later.length + 1), left - sizeOf(...later.map(quote))));
    const frame = sizeOf(quote({ path, text })) - sizeOf(text);
    if (frame + sizeOf(text) > allowed && (!isNeeded || allowed < SMALLEST_CUT_BYTES)) {
      leftOut.push(path);
      continue;
    }
    const file = quote({ path, text: cutTo(text, allowed - frame) });
    left -= sizeOf(file);
    shown.push(file);
  }
  if (leftOut.length > 0) shown.push(`Left out for their size: ${list(leftOut)}.`);
  return shown.length > 0 ? fill(section, { top, files: shown.join('\n\n') }) : undefined;
};

function isReadBy(profile: unknown, { folder, name }: InstructionFile, all: InstructionFile[]): boolean {
  const isOverridden =
    profile === 'codex' && all.some((it) => it.folder === folder && it.name === 'AGENTS.override.md');
  if (name === 'AGENTS.md') return !isOverridden;
  if (name === 'AGENTS.override.md') return profile === 'codex';
  if (name === 'GEMINI.md') return profile === 'gemini';
  return name === 'CLAUDE.md' || name === '.claude/CLAUDE.md' || profile === 'claude';
}

function quote({ path, text }: InstructionFile['parts'][number]): string {
  return `${path}:\n\n${fenced(text)}`;
}

function sizeOf(...texts: string[]): number {
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
}
