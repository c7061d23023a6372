import { join, resolve } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { render } from '../../../core/expression/template.ts';
import { fenced, fill } from '../../../core/fill.ts';
import { list } from '../../../core/words.ts';
import { statOf, walk } from '../../../host/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { readSource } from '../../../host/project/source.ts';
import type { PromptPart } from '../kind.ts';
import { cutTo } from '../prompt.ts';
import instructionsSection from '../prompts/instructions.md?raw';
import knowledgeSection from '../prompts/knowledge.md?raw';
import soulSection from '../prompts/soul.md?raw';

/** Kept back for the knowledge section's own words, and for naming the files that do not fit. */
const KNOWLEDGE_FRAME_BYTES = 2000;

/** The files that the step's `instructions` names, in full. */
export const instructionFiles: PromptPart = ({ run, visit, context, runtime: { project } }) => {
  const sections = visit.step.instructions.map((given) => {
    const name = render(given, context);
    const path = resolve(run.folder, name);
    const source = readShown(project, path);
    const kept = Object.hasOwn(run.kept.texts, name) && !isHidden(project, path) ? run.kept.texts[name] : undefined;
    const text = kept ?? source.text;
    if (text === undefined) throw new StepError(`In "instructions": ${source.error}`);
    return fill(instructionsSection, { name, text: text.trim() });
  });
  return sections.join('\n\n');
};

/** The workflow's goal. It takes up to half of the room, so that something is left for the rest. */
export const soul: PromptPart = ({ run, runtime }, room) => {
  const text = readShown(runtime.project, join(run.folder, 'soul.md')).text?.trim();
  return text && cutTo(fill(soulSection, { text }), Math.floor(room / 2));
};

/** Whole files of `knowledge/`, by name, as many as fit. The agent is told where the others are. */
export const knowledge: PromptPart = ({ run, runtime: { project } }, room) => {
  const folder = join(run.folder, 'knowledge');
  if (!statOf(folder)?.isDirectory() || project.isHidden(folder)) return undefined;
  const names = [...walk(folder, (name) => name.startsWith('.'))]
    .map(({ path }) => path)
    .filter((path) => /\.md$/i.test(path));
  const files: string[] = [];
  const leftOut: string[] = [];
  let left = room - KNOWLEDGE_FRAME_BYTES;
  for (const name of names) {
    const path = join(folder, name);
    const stats = statOf(path);
    if (!stats?.isFile() || project.isHidden(path)) continue;
    const text = stats.size <= left ? readShown(project, path).text : undefined;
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

/** The engine reads outside the sandbox, so a link that a step planted must not lead it to the store or to secrets. */
function readShown(project: Project, path: string): { text?: string; error?: string } {
  if (!isHidden(project, path)) return readSource(project, path);
  return { error: `${project.shorten(path)} leads to the store or to secrets, which no prompt may hold.` };
}

function isHidden(project: Project, path: string): boolean {
  return statOf(path) !== undefined && project.isHidden(path);
}
