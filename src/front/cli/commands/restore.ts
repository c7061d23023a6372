import { resolve } from 'node:path';
import { restore as putBack } from '../../../app/upkeep/restore.ts';
import { count } from '../../../core/text/words.ts';
import { type Command, EXIT } from '../command.ts';
import { renderAudit } from '../render/audit.ts';
import { lines, oneLine } from '../render/text.ts';

export const restore: Command<{ force?: boolean }> = {
  usage: 'restore <folder>',
  summary: "Put a backup in place of this project's history, and audit it",
  examples: ['restore /mnt/backups/monday'],
  options: (parser) => parser.option('--force', 'replace a history that is there; it is kept aside'),
  async run(session, [folder = ''], { force }) {
    const restored = await putBack(session.project, resolve(session.cwd, folder), { force });
    const { backup, replaced, unconfirmed_credentials: unconfirmed, audit } = restored;
    const text = (): string =>
      lines(
        `Restored ${count(backup.runs, 'run')}, as of ${oneLine(backup.created_at)}.`,
        replaced && `What was here is in ${oneLine(replaced)}`,
        renderAudit(audit, session.style),
        unconfirmed.length > 0 &&
          'This folder has no record of what was revoked after the backup. These work now, so revoke again any that should not:',
        ...unconfirmed.map((credential) => `  ${oneLine(credential)}`),
      );
    return { json: restored, text, exit: audit.ok ? EXIT.done : EXIT.failed };
  },
};
