import { move as moveStore } from '../../../app/upkeep/move.ts';
import { count } from '../../../core/text/words.ts';
import { type Command, EXIT } from '../command.ts';
import { renderAudit } from '../render/audit.ts';
import { lines, oneLine } from '../render/text.ts';

export const move: Command = {
  usage: 'move',
  summary: 'Move the SQLite store into the Postgres that "store" names, and audit it',
  examples: ['move'],
  async run(session) {
    const moved = await moveStore(session.project);
    const text = (): string =>
      lines(
        `Moved ${count(moved.rows.runs ?? 0, 'run')} into Postgres. The SQLite file is kept in ${oneLine(moved.kept)}`,
        renderAudit(moved.audit, session.style),
      );
    return { json: moved, text, exit: moved.audit.ok ? EXIT.done : EXIT.failed };
  },
};
