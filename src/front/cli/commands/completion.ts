import { CountersignError } from '../../../core/errors.ts';
import type { Command } from '../command.ts';
import bash from '../completion/bash.sh?raw';
import { candidatesFor } from '../completion/candidates.ts';
import fish from '../completion/fish.fish?raw';
import zsh from '../completion/zsh.zsh?raw';

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));

/** The list of commands is handed in, because that list includes this command. */
export const completion = (listCommands: () => Promise<Command[]>): Command => ({
  usage: 'completion <shell> [words...]',
  summary: 'Print the completion script for bash, zsh or fish',
  examples: [
    'completion bash > ~/.local/share/bash-completion/completions/countersign',
    'completion zsh > "${fpath[1]}/_countersign"',
    'completion fish > ~/.config/fish/completions/countersign.fish',
  ],
  async run(session, [shell = '', ...words]) {
    const script = SCRIPTS.get(shell);
    if (!script)
      throw new CountersignError('usage', `There are no completions for "${shell}".`, {
        hint: 'Name bash, zsh or fish.',
      });
    if (words.length === 0) return { json: { shell, script }, text: () => script.trimEnd() };

    // Each script calls this command again with the words that have been typed, so it never goes out of date.
    const found = await candidatesFor(session, await listCommands(), words);
    return { json: found, text: () => found.map(({ value, about }) => `${value}\t${about}`).join('\n') };
  },
});
