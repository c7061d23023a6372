import { join, resolve } from 'node:path';
import { StepError } from '../../../../core/errors.ts';
import { render } from '../../../../core/expression/template.ts';
import { fenced, fill } from '../../../../core/text/fill.ts';
import { list } from '../../../../core/text/words.ts';
import { isInside, statOf, walk } from '../../../../host/files/files.ts';
import { followed } from '../../../../host/files/links.ts';
import { readSource } from '../../../../host/project/source.ts';
import type { ActiveRun } from '../../../engine/active-run.ts';
import { plantedLink } from '../../../step-inputs/paths.ts';
import type { PromptPart } from '../../kind.ts';
import instructionsSection from '../templates/instructions.md?raw';
import knowledgeSection from '../templates/knowledge.md?raw';
import soulSection from '../templates/soul.md?raw';
import { cutTo } from '../write-prompt.ts';

/** Kept back for the knowledge section's own words, and for naming the files that do not fit. */
const KNOWLEDGE_FRAME_BYTES = 2000;

/** The files that the step's `instructions` names, in full. */
export const instructionFiles: PromptPart = ({ run, visit, context, runtime: { project } }) => {
  const sections = visit.step.instructions.map((given) => {
    const name = render(given, context);
    const path = resolve(run.folder, name);
    const source = readShown(run, path);
    const saved =
      Object.hasOwn(run.definition.texts, name) && !project.isHidden(path) ? run.definition.texts[name] : undefined;
    const text = saved ?? source.text;
    if (text === undefined) throw new StepError(`In "instructions": ${source.error}`);
    return fill(instructionsSection, { name, text: text.trim() });
  });
  return sections.join('\n\n');
};

/** The workflow's goal. It takes up to half of the room, so that something is left for the rest. */
export const soul: PromptPart = ({ run }, room) => {
  const text = readShown(run, join(run.folder, 'soul.md')).text?.trim();
  return text && cutTo(fill(soulSection, { text }), Math.floor(room / 2));
};

/** Whole files of `knowledge/`, by name, as many as fit. The agent is told where the others are. */
export const knowledge: PromptPart = ({ run }, room) => {
  const folder = join(run.folder, 'knowledge');
  if (!statOf(folder)?.isDirectory() || whyNotShown(run, folder)) return undefined;
  const names = [...walk(folder, (name) => name.startsWith('.'))]
    .map(({ path }) => path)
    .filter((path) => /\.md$/i.test(path));
  const files: string[] = [];
  const leftOut: string[] = [];
  let left = room - KNOWLEDGE_FRAME_BYTES;
  for (const name of names) {
    const path = join(folder, name);
    const stats = statOf(path);
    if (!stats?.isFile() || whyNotShown(run, path)) continue;
    const text = stats.size <= left ? readShown(run, path).text : undefined;
    if (text === undefined) leftOut.push(name);
    else if (text.trim()) {
      const file = `${name}:\n\n${fenced(text)}`;
      left -= Buffer.byteLength(file) + 2;
      files.push(file);
    }
  }
  if (leftOut.length > 0) files.push(`Left out for their size, and there to read if you need them: ${list(leftOut)}.`);
  return files.length > 0 ? fill(knowledgeSection, { folder, files: files.join('\n\n') }) : undefined;
};

function readShown(run: ActiveRun, path: string): { text?: string; error?: string } {
  const error = whyNotShown(run, path);
  return error ? { error } : readSource(run.runtime.project, path);
}

/** The engine reads outside the sandbox, so a link that a step planted must not lead it to what the agent cannot see. */
function whyNotShown(run: ActiveRun, path: string): string | undefined {
  const { project, evidence } = run.runtime;
  const name = project.shorten(path);
  if (project.isHidden(path)) return `${name} leads to the store or to secrets, which no prompt may hold.`;
  const isInSight = [run.folder, evidence.workspace(run.id)].some((own) => isInside(followed(own), followed(path)));
  if (!isInSight && plantedLink(run, path))
    return `${name} leads through a link that a step may have made. Name the file that you mean.`;
  return undefined;
}
