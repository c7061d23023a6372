import { audit as auditProject } from '../../../app/upkeep/audit.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import { type Command, EXIT } from '../command.ts';
import { renderAudit } from '../render/audit.ts';

export const audit: Command = {
  usage: 'audit',
  summary: "Check the journal's chains and the evidence's hashes",
  examples: ['audit'],
  async run(session) {
    requireProjectOrStore(session.project);
    const report = await auditProject(await session.app({ evenIfLost: true }));
    return { json: report, text: () => renderAudit(report, session.style), exit: report.ok ? EXIT.done : EXIT.failed };
  },
};
