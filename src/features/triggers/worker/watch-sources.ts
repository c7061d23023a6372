import { messageOf } from '../../../core/errors.ts';
import { UNENDED } from '../../../core/runs/run-events.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import type { Listing } from '../../../host/project/workflows/workflow-cache.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import type { FeatureWork, FeatureWorker, Scan } from '../../../runtime/feature/worker.ts';
import { logError, POLL_MS, startLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { followEndedRuns } from '../after/ended-runs.ts';
import { FolderWatcher } from '../files/folder-watcher.ts';
import { receiveEvent } from '../intake/receive-event.ts';
import { logEvent } from '../intake/record-event.ts';
import { checkSilence, endSilence } from '../intake/silence.ts';
import { type EventTrigger, firstOfEachSource } from '../model/on/event-trigger.ts';
import { ofKind } from '../model/trigger.ts';
import { type LikelyRename, likelyRenames } from '../operations/likely-renames.ts';
import { endIfAbandoned, Poller } from '../poll/poller.ts';
import { listSources } from '../store/sources.ts';
import type { Watcher, WatcherContext } from './watcher.ts';

const CHECKS_AT_ONCE = 16;
const SILENCE_EVERY_MS = 300_000;
/** A large fleet is checked less often, so that it costs no more to leave running. */
const SILENCE_MS_PER_SOURCE = 2000;
const SILENCE_CHECKS_PER_ROUND = 50;
/** Whoever ends a run starts its followers. This interval is only for runs whose process died first. */
const ENDED_RUNS_EVERY_MS = 5000;

interface Source {
  workflow: string;
  trigger: EventTrigger;
  watcher: Watcher | undefined;
  silenceCheckedAt: number;
  lastError?: string | undefined;
}

/** Watches the folders, polls and ended runs behind the project's `on` triggers, and notices those that fall silent. */
export function watchSources(runtime: Runtime, worker: FeatureWorker): Required<Pick<FeatureWork, 'loops' | 'onScan'>> {
  const { clock } = runtime;
  const known = new Map<string, { listing: Listing; sources: Source[] }>();
  const checking = new Map<string, Promise<void>>();
  let sources: Source[] = [];
  let folders = 0;

  const context: WatcherContext = {
    ...worker,
    folderCount: () => folders,
    async receive(arrival) {
      const record = await receiveEvent(runtime, arrival);
      if (record) logEvent(worker.log, record);
      worker.nudge();
    },
  };

  const check = async (source: Source, watcher: Watcher): Promise<void> => {
    try {
      await watcher.check();
      source.lastError = undefined;
    } catch (error) {
      if (messageOf(error) !== source.lastError)
        logError(worker.log, 'trigger.error', error, { workflow: source.workflow });
      source.lastError = messageOf(error);
    }
  };

  const loop = startLoop('sources', worker, async () => {
    const time = { now: clock.now(), uptime: performance.now() };
    const due = sources.filter(({ watcher }) => watcher?.isDue(time));
    for (const [index, source] of due.entries()) {
      const key = `${source.workflow}/${source.trigger.source}`;
      if (checking.size >= CHECKS_AT_ONCE) {
        // Those that found no room go first next time, so that none waits for ever.
        sources = [...new Set([...due.slice(index), ...sources])];
        void Promise.race(checking.values()).then(loop.nudge);
        break;
      }
      if (!checking.has(key))
        checking.set(
          key,
          check(source, source.watcher as Watcher).finally(() => checking.delete(key)),
        );
    }

    const silenceEveryMs = Math.max(SILENCE_EVERY_MS, sources.length * SILENCE_MS_PER_SOURCE);
    const unchecked = sources.filter(
      ({ watcher, silenceCheckedAt }) =>
        Math.abs(time.now - silenceCheckedAt) >= silenceEveryMs && watcher?.isCaughtUp !== false,
    );
    for (const source of unchecked.slice(0, SILENCE_CHECKS_PER_ROUND)) {
      source.silenceCheckedAt = time.now;
      await checkSilence(runtime, source.workflow, source.trigger);
    }
    return sources.length > 0 ? POLL_MS : SILENCE_EVERY_MS;
  });

  const sourcesOf = ({ name: workflow, eventTriggers, errors }: Listing): Source[] =>
    firstOfEachSource(errors.length > 0 ? [] : eventTriggers).map((trigger) => ({
      workflow,
      trigger,
      watcher: watcherFor(runtime, context, workflow, trigger),
      silenceCheckedAt: -Infinity,
    }));

  const forget = (workflow: string): void => {
    for (const { watcher } of known.get(workflow)?.sources ?? []) watcher?.close();
    known.delete(workflow);
  };

  const onScan = async ({ workflows, sharedErrors }: Scan): Promise<void> => {
    const usable = sharedErrors.length > 0 ? [] : workflows;
    const changed = usable.filter((listing) => known.get(listing.name)?.listing !== listing);
    if (changed.length === 0 && known.size === usable.length) return;
    const present = new Set(usable.map(({ name }) => name));
    for (const name of known.keys()) if (!present.has(name)) forget(name);

    let renames: LikelyRename[] | undefined;
    for (const listing of changed) {
      forget(listing.name);
      warnOfUnsetSecrets(runtime, worker, listing);
      if (listing.eventTriggers.length > 0) renames ??= await likelyRenames(runtime);
      // Under a new name every file and item would look new, so nothing is watched until a person has answered.
      if (!renames?.some(({ to }) => to === listing.name))
        known.set(listing.name, { listing, sources: sourcesOf(listing) });
    }
    sources = [...known.values()].flatMap((each) => each.sources);
    folders = sources.filter(({ trigger }) => trigger.kind === 'files').length;
    loop.nudge();
    await tidyRemovedSources(runtime, usable);
  };

  const afterLoop = startLoop('after', worker, async () => {
    if (await followEndedRuns(runtime)) worker.nudge();
    return ENDED_RUNS_EVERY_MS;
  });
  const done = loop.done.then(async () => {
    await Promise.all(checking.values());
    for (const name of known.keys()) forget(name);
  });
  return { loops: [{ nudge: loop.nudge, done }, afterLoop], onScan };
}

function watcherFor(
  runtime: Runtime,
  context: WatcherContext,
  workflow: string,
  trigger: EventTrigger,
): Watcher | undefined {
  switch (trigger.kind) {
    case 'files':
      return new FolderWatcher(runtime, context, workflow, trigger);
    case 'poll':
      return new Poller(runtime, context, workflow, trigger);
    case 'webhook':
    case 'after':
      return undefined;
  }
}

/** Closes what a trigger left open when it was taken out of its file: its finding, and a poll that was cut off. */
async function tidyRemovedSources(runtime: Runtime, workflows: Listing[]): Promise<void> {
  const { db } = runtime.store;
  const unended = new Set((await listRuns(db, { purpose: 'poll', status: UNENDED })).map(({ id }) => id));
  for (const { isSilent, pollRun = '', ...id } of await listSources(db)) {
    if (!isSilent && !unended.has(pollRun)) continue;
    const listing = workflows.find(({ name }) => name === id.workflow);
    if (listing?.errors.length || listing?.eventTriggers.some(({ source }) => source === id.source)) continue;
    if (listing) await endSilence(runtime, id, 'The trigger was removed.');
    await endIfAbandoned(runtime, pollRun);
  }
}

/** Some senders never retry, so a person should hear of this before the first delivery is turned away. */
function warnOfUnsetSecrets({ project, environment }: Runtime, { log }: FeatureWorker, listing: Listing): void {
  const { name: workflow, eventTriggers, errors } = listing;
  for (const { secret } of ofKind('webhook', errors.length > 0 ? [] : eventTriggers)) {
    if (new Secrets(project, environment).get(secret) !== undefined) continue;
    const text = `${workflow}: its webhook takes no delivery until ${secret} is set. Add it to the project's .env.`;
    log('warn', 'webhook.no_secret', text, { workflow });
  }
}
