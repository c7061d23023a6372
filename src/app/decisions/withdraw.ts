import { ENGINE } from '../../core/journal/actor.ts';
import { lockDecision, recordOn } from '../../runtime/decisions/record.ts';
import type { App } from '../app.ts';

/** Withdraws a question whose presentation found its content changed. Carrying the run on then asks it again. */
export function withdrawChanged(app: App, id: string, change: string): Promise<void> {
  return app.store.write(async (tx) => {
    const decision = await lockDecision(tx, id);
    const reason = `${change} after the question was asked.`;
    if (decision.status === 'open')
      await recordOn(app, tx, decision, ENGINE, { type: 'decision.withdrawn', decision: id, reason });
  });
}
