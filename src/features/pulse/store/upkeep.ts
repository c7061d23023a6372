import type { Recorded } from '../../../core/journal/events.ts';
import { renamedIn } from '../../../core/journal/rename.ts';
import type { Upkeep } from '../../../runtime/feature/upkeep.ts';
import { isFindingEvent, UNRESOLVED } from '../model/finding.ts';
import type { BaselineRow } from './baselines.ts';
import type { FindingRow } from './findings.ts';
import type { RepairTables } from './repairs.ts';
import type { ReviewerRow } from './reviewers.ts';

export const PULSE_UPKEEP: Upkeep = {
  async clearRows(db, workflow) {
    for (const table of ['findings', 'reviewers', 'repairs'] as const)
      await db.deleteFrom(table).where('workflow', '=', workflow).execute();
  },

  async moveRows(db, rename) {
    const { from, to } = rename;
    await db.deleteFrom('baselines').where('workflow', '=', to).execute();
    const rows = await db.selectFrom('baselines').selectAll().where('workflow', '=', from).execute();
    for (const { series, record } of rows) {
      const moved = { workflow: to, record: renamedIn(record, rename) };
      await db.updateTable('baselines').set(moved).where('workflow', '=', from).where('series', '=', series).execute();
    }
  },

  // A workflow has one finding for each step, rule and subject. Where both names have one, the old name's stays.
  mergeHistories({ ofOldName, ofNewName }) {
    const opened = (events: Recorded[]): { id: string; key: string }[] =>
      events.flatMap((event) =>
        event.type === 'finding.opened'
          ? { id: event.finding, key: JSON.stringify([event.step, event.rule, event.subject]) }
          : [],
      );
    const taken = new Set(opened(ofOldName).map(({ key }) => key));
    const repeated = new Set(opened(ofNewName).flatMap(({ id, key }) => (taken.has(key) ? id : [])));
    return {
      ofOldName,
      ofNewName: ofNewName.filter((event) => !isFindingEvent(event) || !repeated.has(event.finding)),
    };
  },

  openRecords: (db) => db.selectFrom('findings').select('record').where('status', 'in', UNRESOLVED).execute(),
  evidenceIn: (event) => (event.type === 'repair.moved' ? event.facts.diff : undefined),
};

declare module '../../../host/store/tables.ts' {
  interface Tables extends RepairTables {
    findings: FindingRow;
    baselines: BaselineRow;
    reviewers: ReviewerRow;
  }
  interface DueKinds {
    review: true;
  }
}
