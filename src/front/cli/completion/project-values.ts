import { featureIds, inbox, runs } from '../../../app/lists/lists.ts';
import type { IdKind } from '../../../core/journal/id-kinds.ts';
import { idsStartingWith } from '../../../host/store/lists/prefix.ts';
import type { Session } from '../session.ts';

const MOST_IDS = 50;

export interface Candidate {
  value: string;
  about: string;
}

interface Typed {
  current: string;
  /** The argument before the one at the cursor. */
  previous: string;
}

/**
 * The project's names or ids for an argument, going by its placeholder in the command's usage. A project that cannot be
 * read offers none, since an error has no place in the middle of a command line.
 */
export function projectValues(session: Session, placeholder: string, typed: Typed): Promise<Candidate[]> {
  return valuesOf(session, placeholder, typed).catch(() => []);
}

async function valuesOf(session: Session, placeholder: string, typed: Typed): Promise<Candidate[]> {
  switch (placeholder) {
    case 'workflow':
    case 'old':
      return session.project.workflowNames().map((value) => ({ value, about: '' }));
    case 'run':
    case 'other': {
      const latest = await runs(await session.app(), { limit: MOST_IDS });
      return latest.map(({ id, workflow, status }) => ({ value: id, about: `${workflow}, ${status}` }));
    }
    case 'decision':
      return (await inbox(await session.app())).map(({ id, message }) => ({ value: id, about: message }));
    case 'option': {
      const decision = (await inbox(await session.app())).find(({ id }) => id.startsWith(typed.previous));
      return decision?.options.map(({ id, label }) => ({ value: id, about: label })) ?? [];
    }
    case 'id': {
      const found: Candidate[] = [];
      for (const kind of ['decision', 'run', 'finding']) found.push(...(await valuesOf(session, kind, typed)));
      return found;
    }
    case 'finding':
    case 'event': {
      const app = await session.app();
      const table = featureIds(app)[placeholder as IdKind]?.table;
      const ids = table ? await idsStartingWith(app.store.db, table, typed.current, MOST_IDS) : [];
      return ids.map((value) => ({ value, about: placeholder }));
    }
    default:
      return [];
  }
}
