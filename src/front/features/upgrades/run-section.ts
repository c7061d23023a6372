import type { RunView } from '../../../app/views/run-view.ts';
import type { UpgradeView } from '../../../features/upgrades/index.ts';
import type { Style } from '../../cli/render/style.ts';
import { indent, lines, oneLine, safeOutput, section } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

const MARK_OF: Record<UpgradeView['result'], string> = {
  applied: 'succeeded',
  verified: 'succeeded',
  deferred: 'warning',
  declined: 'blocked',
  failed: 'failed',
  no_path: 'blocked',
};

export function renderUpgradeSection(
  { upgrades, workflow, on_old_contract }: RunView,
  { style }: Session,
): string | false {
  const warning = on_old_contract && style.yellow('It ran on the old contract.');
  return upgrades.length > 0 && section('Upgrades', lines(renderRungs(upgrades, workflow, style), warning), style);
}

/** Renders each rung's result. A rung of a child workflow is followed by that workflow's name. */
export function renderRungs(upgrades: UpgradeView[], workflow: string, style: Style): string {
  return lines(
    ...upgrades.flatMap((rung) => [
      rungLine(rung, style) + (rung.workflow === workflow ? '' : style.dim(`  in ${oneLine(rung.workflow)}`)),
      rung.reason && indent(safeOutput(rung.reason)),
    ]),
  );
}

export function rungLine({ from, to, result }: Pick<UpgradeView, 'from' | 'to' | 'result'>, style: Style): string {
  return `${style.mark(MARK_OF[result])} ${oneLine(from)} → ${to ?? 'none'}  ${result.replace('_', ' ')}`;
}
