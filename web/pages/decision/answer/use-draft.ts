import { useState } from 'react';
import { useSession } from '../../../api/queries.ts';
import type { DecisionView, LineComment } from '../../../api/types.ts';
import { tryParseJson } from '../../../lib/core.ts';

/** What a person has written for an answer that is not yet recorded. It never has an option, which is chosen afresh. */
export interface Draft {
  note: string;
  comments: LineComment[];
}

export const EMPTY_DRAFT: Draft = { note: '', comments: [] };

/** A draft that is kept in this browser, for one person and one decision, so that it outlives a reload or a skip. */
export function useDraft(decision: string): [Draft, (draft: Draft) => void] {
  const key = `draft ${useSession().data?.name} ${decision}`;
  const [draft, setDraft] = useState(() => ({
    ...EMPTY_DRAFT,
    ...(tryParseJson(localStorage.getItem(key) ?? '') as Partial<Draft> | undefined),
  }));
  const save = (changed: Draft): void => {
    setDraft(changed);
    if (changed.note || changed.comments.length > 0) localStorage.setItem(key, JSON.stringify(changed));
    else localStorage.removeItem(key);
  };
  return [draft, save];
}

export function writtenComments({ comments }: Draft): LineComment[] {
  return comments.filter(({ text }) => text.trim());
}

/** Whether an answer on record has what a draft says. An empty draft is in none. */
export function isRecordedIn(draft: Draft, { note, comments }: DecisionView['answers'][number]): boolean {
  const said = (text: string, on: LineComment[]): string => [text.trim(), ...on.map((it) => it.text)].join('\n');
  const written = said(draft.note, writtenComments(draft));
  return written !== '' && written === said(note ?? '', comments);
}
