import { resolve } from 'node:path';
import { backup as makeBackup } from '../../../app/upkeep/backup.ts';
import { count } from '../../../core/text/words.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import type { Command } from '../command.ts';
import { oneLine } from '../render/text.ts';

export const backup: Command = {
  usage: 'backup [folder]',
  summary: "Copy the store, the evidence and the workflows' state, while runs go on",
  examples: ['backup /mnt/backups/monday'],
  async run(session, [folder]) {
    requireProjectOrStore(session.project);
    const app = await session.app();
    const made = await makeBackup(app, folder && resolve(session.cwd, folder));
    const what = `${count(made.runs, 'run')} and ${count(made.files, 'file')}`;
    return { json: made, text: () => `${session.style.mark('ok')} Backed up ${what} to ${oneLine(made.path)}` };
  },
};
