import { setImmediate as yieldTurn } from 'node:timers/promises';
import { count } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { BrokenFiles } from '../../features/notify/raising/broken-files.ts';
import { type LikelyRename, likelyRenames, tellOfRename } from '../../features/triggers/operations/likely-renames.ts';
import { listSchedules } from '../../features/triggers/store.ts';
import { reconcile } from '../../features/triggers/worker/reconcile.ts';
import { catalogueOf, type Listing } from '../../host/project/catalogue.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';

const SCAN_MS = 1000;
/** A large fleet is looked over less often, so that it costs no more to leave running. */
const SCAN_MS_PER_WORKFLOW = 20;

/** Follows edits to the project. It looks rather than listens, since a shared volume tells nobody of a change. */
export function followFiles(app: App, worker: WorkerContext): WorkerLoop {
  const { log, signal } = worker;
  const seen = new Map<string, Listing | undefined>();
  const catalogue = catalogueOf(app.project);
  const broken = new BrokenFiles(app, log);
  let isFirst = true;

  const follow = async (workflow: string, listing: Listing | undefined): Promise<void> => {
    // A broken file says nothing of what its schedules should be, so they stay as they were.
    for (const event of listing?.errors.length ? [] : await reconcile(app, workflow, listing?.schedules ?? [])) {
      const next = event.type === 'schedule.added' ? isoTime(event.next) : undefined;
      const text = `${workflow}: "${event.schedule}" ${next ? `first fires at ${next}` : 'is no longer scheduled'}.`;
      log('info', event.type, text, { workflow, schedule: event.schedule, next });
    }
    await yieldTurn();
  };

  return startLoop('reload', worker, async () => {
    if (isFirst) for (const { workflow } of await listSchedules(app.store.db)) seen.set(workflow, undefined);
    const gone = new Set(seen.keys());
    const shared = catalogue.sharedErrors();
    await broken.look(null, [...shared, ...(await catalogue.ladderErrors())]);
    let renames: LikelyRename[] | undefined;
    for await (const listing of catalogue.all()) {
      if (signal.aborted) return 0;
      gone.delete(listing.name);
      // Under broken settings a sound workflow may look broken too.
      if (shared.length === 0) await broken.look(listing.name, listing.errors);
      if (seen.get(listing.name) === listing) continue;
      renames ??= await likelyRenames(app);
      const rename = renames.find(({ to }) => to === listing.name);
      if (rename) {
        if (await tellOfRename(app, rename))
          log('warn', 'workflow.rename_suspected', rename.message, { workflow: rename.to });
        // It is left unseen, so that the next scan finds a person's answer.
        continue;
      }
      await follow(listing.name, listing);
      seen.set(listing.name, listing);
    }
    for (const workflow of gone) {
      await follow(workflow, undefined);
      await broken.forget(workflow);
      seen.delete(workflow);
    }
    if (isFirst) log('info', 'workflows.loaded', `Read ${count(seen.size, 'workflow')}.`, { workflows: seen.size });
    isFirst = false;
    return Math.max(SCAN_MS, seen.size * SCAN_MS_PER_WORKFLOW);
  });
}
