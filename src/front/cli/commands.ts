import { FEATURES } from '../features.ts';
import type { Command, CommandGroup } from './command.ts';
// `run` is imported statically, so that the build puts all that it needs in one chunk, which loads fastest.
import { run } from './commands/run.ts';

const SHARED_GROUPS: CommandGroup[] = [
  {
    heading: 'Getting started',
    loaders: {
      demo: async () => (await import('./commands/demo.ts')).demo,
      init: async () => (await import('./commands/init.ts')).init,
      validate: async () => (await import('./commands/validate.ts')).validate,
      doctor: async () => (await import('./commands/doctor.ts')).doctor,
      completion: async () => (await import('./commands/completion.ts')).completion(loadCommands),
    },
  },
  {
    heading: 'Running',
    loaders: {
      run: async () => run,
      resume: async () => (await import('./commands/resume.ts')).resume,
      retry: async () => (await import('./commands/retry.ts')).retry,
      cancel: async () => (await import('./commands/cancel.ts')).cancel,
      signal: async () => (await import('./commands/signal.ts')).signal,
      mcp: async () => (await import('./commands/mcp.ts')).mcp,
    },
  },
  {
    heading: 'Deciding',
    loaders: {
      inbox: async () => (await import('./commands/inbox.ts')).inbox,
      answer: async () => (await import('./commands/answer.ts')).answer,
      approve: async () => (await import('./commands/answer.ts')).approve,
      reject: async () => (await import('./commands/answer.ts')).reject,
      retract: async () => (await import('./commands/learnings.ts')).retract,
    },
  },
  {
    heading: 'Leaving it running',
    loaders: {
      serve: async () => (await import('./commands/serve.ts')).serve,
      token: async () => (await import('./commands/token.ts')).token,
      worker: async () => (await import('./commands/worker.ts')).worker,
      service: async () => (await import('./commands/service.ts')).service,
    },
  },
  {
    heading: 'Looking',
    loaders: {
      status: async () => (await import('./commands/status.ts')).status,
      runs: async () => (await import('./commands/runs.ts')).runs,
      show: async () => (await import('./commands/show.ts')).show,
      logs: async () => (await import('./commands/logs.ts')).logs,
      diff: async () => (await import('./commands/diff.ts')).diff,
      learnings: async () => (await import('./commands/learnings.ts')).learnings,
    },
  },
  {
    heading: 'Upkeep',
    loaders: {
      audit: async () => (await import('./commands/audit.ts')).audit,
      backup: async () => (await import('./commands/backup.ts')).backup,
      restore: async () => (await import('./commands/restore.ts')).restore,
      prune: async () => (await import('./commands/prune.ts')).prune,
      move: async () => (await import('./commands/move.ts')).move,
      rename: async () => (await import('./commands/rename.ts')).rename,
    },
  },
];

interface Entry {
  name: string;
  heading: string;
  load(): Promise<Command>;
}

/** Every command, in the order of the help. */
const ENTRIES = SHARED_GROUPS.flatMap(entriesOf).flatMap((entry) => [
  entry,
  ...FEATURES.flatMap(({ commands }) => (commands?.after === entry.name ? entriesOf(commands) : [])),
]);

function entriesOf({ heading, loaders }: CommandGroup): Entry[] {
  return Object.entries(loaders).map(([name, load]) => ({ name, heading, load }));
}

export interface ListedCommand extends Command {
  heading: string;
}

/** Loads the command with this name. If there is none, it loads them all, for the help or for a suggestion. */
export function loadCommands(name?: string): Promise<ListedCommand[]> {
  const named = ENTRIES.find((entry) => entry.name === name);
  return Promise.all((named ? [named] : ENTRIES).map(async ({ heading, load }) => ({ ...(await load()), heading })));
}
