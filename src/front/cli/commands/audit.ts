import { audit as auditProject } from '../../../app/upkeep/audit.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import type { AuditPart } from '../../feature.ts';
import { FEATURES } from '../../features.ts';
import { type Command, EXIT } from '../command.ts';
import { renderAudit } from '../render/audit.ts';
import { lines } from '../render/text.ts';

export const audit: Command<object> = {
  usage: 'audit',
  summary: "Check the journal's chains and the evidence's hashes",
  examples: ['audit'],
  options(parser) {
    for (const feature of FEATURES) feature.audit?.options(parser);
  },
  async run(session, _, options) {
    requireProjectOrStore(session.project);
    const app = await session.app({ evenIfLost: true });
    const parts: AuditPart[] = [];
    for (const feature of FEATURES) {
      const part = await feature.audit?.run(session, options);
      if (part) parts.push(part);
    }
    const own = await auditProject(app);
    const damage = [own, ...parts].flatMap((part) => part.damage);
    const report = { ...own, damage, ok: damage.length === 0 };
    const notes = report.ok ? parts.map(({ ifIntact }) => `${session.style.mark('ok')} ${ifIntact}`) : [];
    return {
      json: Object.assign(report, ...parts.map(({ json }) => json)),
      text: () => lines(renderAudit(report, session.style), ...notes),
      exit: report.ok ? EXIT.done : EXIT.failed,
    };
  },
};
