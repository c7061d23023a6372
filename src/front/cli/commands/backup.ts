import { resolve } from 'node:path';
import { backup as makeBackup } from '../../../app/upkeep/backup.ts';
import { count } from '../../../core/text/words.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import { type Command, EXIT } from '../command.ts';
import { lines, oneLine } from '../render/text.ts';

export const backup: Command = {
  usage: 'backup [folder]',
  summary: "Copy the store, the evidence and the workflows' state, while runs go on",
  examples: ['backup /mnt/backups/monday'],
  async run(session, [folder]) {
    requireProjectOrStore(session.project);
    const app = await session.app();
    const made = await makeBackup(app, folder && resolve(session.cwd, folder));
    const what = `${count(made.runs, 'run')} and ${count(made.files, 'file')}`;
    const { incomplete = [] } = made;
    const text = (): string =>
      lines(
        `${session.style.mark(incomplete.length > 0 ? 'failed' : 'ok')} Backed up ${what} to ${oneLine(made.path)}`,
        ...incomplete.map((path) => `A step kept writing ${oneLine(path)}, so its copy may be incomplete.`),
        incomplete.length > 0 && 'Back up again when that step has ended.',
      );
    return { json: made, text, exit: incomplete.length > 0 ? EXIT.failed : EXIT.done };
  },
};
