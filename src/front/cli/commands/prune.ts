import { makeRoomToPrune, prune as remove } from '../../../app/upkeep/prune.ts';
import { count } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { duration } from '../arguments/option-types.ts';
import type { Command } from '../command.ts';
import { lines } from '../render/text.ts';

const DEFAULT_RETENTION = '90d';

export const prune: Command<{ olderThan?: number; dryRun?: boolean }> = {
  usage: 'prune',
  summary: 'Remove old runs and their evidence, but none that a decision or a finding needs',
  examples: ['prune --older-than 30d --dry-run'],
  options: (parser) =>
    parser
      .option(
        '--older-than <duration>',
        `only runs that ended this long ago (default: "retention", or ${DEFAULT_RETENTION})`,
        duration,
      )
      .option('--dry-run', 'list them, and remove nothing'),
  async run(session, _, { olderThan, dryRun }) {
    makeRoomToPrune(session.project);
    const app = await session.app();
    const olderThanMs = olderThan ?? app.settings().retentionMs ?? duration(DEFAULT_RETENTION);
    const report = await remove(app, await session.caller(), { olderThanMs, dryRun });
    const text = (): string =>
      lines(
        `${dryRun ? 'Would remove' : 'Removed'} ${count(report.pruned.length, 'run')} that ended over ${formatDuration(olderThanMs)} ago.`,
        report.kept.length > 0 &&
          `Kept ${report.kept.length} more: each workflow's latest, and those that an open decision or finding needs.`,
      );
    return { json: report, text };
  },
};
