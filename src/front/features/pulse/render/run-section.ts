import type { RunView } from '../../../../app/views/run-view.ts';
import { isUnresolved } from '../../../../features/pulse/feature.ts';
import type { FindingView } from '../../../../features/pulse/index.ts';
import type { Style } from '../../../cli/render/style.ts';
import { indent, lines, oneLine, section } from '../../../cli/render/text.ts';
import type { Session } from '../../../cli/session.ts';

/** The findings that a run showed or resolved. A healthy run has no such section. */
export function renderPulseSection({ pulse: { findings, resolved } }: RunView, session: Session): string | false {
  const { style } = session;
  const found = findings.map((finding) =>
    lines(
      `${style.mark('warning')} ${finding.rule}  ${severityOf(finding, style)}  ${style.dim(oneLine(`${finding.step ?? ''}  ${finding.id}  ${finding.status}`))}`,
      indent(oneLine(finding.message)),
    ),
  );
  const over = resolved.map(
    ({ id, rule, subject }) => `${style.mark('ok')} ${rule} on ${oneLine(subject)} is over  ${style.dim(id)}`,
  );
  const first = findings.find(isUnresolved);
  const hint = first && `${style.dim('Read it')}  ${session.command('show', first.id)}`;
  return found.length + over.length > 0 && section('Pulse', lines(...found, ...over, hint), style);
}

export function severityOf({ severity }: FindingView, style: Style): string {
  return severity === 'high' ? style.red(severity) : style.yellow(severity);
}
