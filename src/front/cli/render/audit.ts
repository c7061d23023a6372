import type { Audit } from '../../../app/upkeep/audit.ts';
import { count } from '../../../core/text/words.ts';
import type { Style } from './style.ts';
import { lines, oneLine } from './text.ts';

export function renderAudit({ ok, events, streams, files, damage }: Audit, style: Style): string {
  const checked = `${count(events, 'event')} in ${count(streams, 'stream')}, and ${count(files, 'file')} of evidence`;
  return lines(
    ...damage.map(({ place, problem }) => `${style.mark('error')} ${oneLine(place)}: ${oneLine(problem)}`),
    ok
      ? `${style.mark('ok')} Intact: ${checked}.`
      : `Found damage in ${count(damage.length, 'place')}. Checked ${checked}.`,
  );
}
