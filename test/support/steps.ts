import type { TestProject } from './project.ts';

/** A step that leaves its id as a mark each time that it runs, and then does `more`. */
export function mark(id: string, more = 'true', keys = {}) {
  return { id, run: `echo ${id} >> "$STATE_DIR/marks"; ${more}`, ...keys };
}

/** The oldest open decision, of one run if it is named. */
export async function openDecision(p: TestProject, run?: string) {
  return (await p.json('inbox')).find((decision) => !run || decision.run === run);
}

/** Reads the oldest open decision and answers it, as a person would. */
export async function answerOpen(p: TestProject, option: string, run?: string) {
  const { id } = await openDecision(p, run);
  await p.cli('show', id);
  return p.json('answer', id, option);
}
