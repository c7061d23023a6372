import { PROMPT } from '../../../core/runs/evidence.ts';
import { fill } from '../../../core/text/fill.ts';
import type { Turn } from '../turn.ts';
import maskedSection from './templates/masked.md?raw';
import toolsSection from './templates/tools.md?raw';

const CUT = '\n\n[The rest of this section is left out, for its size.]';

/**
 * Writes a turn's prompt from the parts that its kind lists, and keeps it as evidence. Gives the file's path: an agent
 * is handed that very file. `calling` says how this agent reaches its tools.
 */
export async function writePrompt(turn: Turn, calling: string): Promise<string> {
  const { task, context, contextBytes, tools } = turn.kind;
  const sections: (string | undefined)[] = [];
  let isMasked = false;
  // Before a section is cut to size, since half a secret would not be found.
  const masked = (text = ''): string => {
    const shown = turn.masker.text(text);
    isMasked ||= shown !== text;
    return shown;
  };
  for (const part of task) sections.push(masked(await part(turn, Infinity)));
  let room = contextBytes;
  for (const part of context) {
    const text = room > CUT.length ? masked(await part(turn, room)) : undefined;
    const section = text && cutTo(text, room);
    room -= Buffer.byteLength(section ?? '');
    sections.push(section);
  }
  if (isMasked) sections.push(maskedSection.trim());
  const lines = tools.map(
    ({ name, input, description }) => `- \`${name} {${Object.keys(input.shape).join(', ')}}\`: ${description}`,
  );
  if (tools.length > 0) sections.push(fill(toolsSection, { tools: lines.join('\n'), calling: calling.trim() }));
  return turn.folder.writeRecord(PROMPT, `${sections.filter(Boolean).join('\n\n')}\n`);
}

/** Text within a size, saying so if it had to be cut. */
export function cutTo(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const start = Buffer.from(text).subarray(0, Math.max(0, bytes - CUT.length));
  return start.toString().replace(/\uFFFD$/, '') + CUT;
}
