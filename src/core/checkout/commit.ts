import type { Answer } from '../decisions/answers.ts';
import type { Decision } from '../decisions/decision.ts';

/** All of a commit that is known when a gate is asked. The answer gives the rest. */
export interface CommitDraft {
  /** Null in a repository that has no commits. */
  base: string | null;
  tree: string;
  /** As git writes it: `Name <address>`. */
  author: string;
  message: string;
}

/** A commit that the engine made of an approved checkout. */
export interface ApprovedCommit extends Pick<CommitDraft, 'base' | 'tree'> {
  /** The id of the `checkout` step, and its folder as a path from the project. */
  step: string;
  folder: string;
  commit: string;
}

/** The text of a commit object. It depends only on the journal, so a commit that is made again has the same id. */
export function commitObject(
  { base, tree, author, message }: CommitDraft,
  { id, run }: Decision,
  { at, by }: Answer,
): string {
  const signature = `${author} ${Math.floor(at / 1000)} +0000`;
  const approver = `${by.name} (${by.kind}, ${by.channel})`.replace(/\p{Cc}/gu, ' ');
  return [
    `tree ${tree}`,
    ...(base ? [`parent ${base}`] : []),
    `author ${signature}`,
    `committer ${signature}`,
    '',
    message,
    '',
    `Countersign-Run: ${run}`,
    `Countersign-Decision: ${id}`,
    `Approved-by: ${approver}`,
    '',
  ].join('\n');
}

/** Drops the lines of a message that imitate the engine's trailers, and the characters that a commit cannot have. */
export function cleanMessage(text: string): string {
  return text
    .replace(/(?![\t\n])\p{Cc}/gu, '')
    .replace(/^\s*(Countersign-[\w-]+|Approved-by)\s*:.*$/gim, '')
    .replace(/^---(?=\s|$)/gm, ' ---')
    .trim();
}
