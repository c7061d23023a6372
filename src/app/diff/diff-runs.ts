import { CountersignError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import type { App } from '../app.ts';
import { lookUp } from '../lists/lists.ts';
import { FactComparer } from './compare-facts.ts';
import { shortHash, textFacts } from './facts.ts';
import { measures, type RunFacts, runFacts, type VisitFacts } from './run-facts.ts';
import { findScriptSources } from './script-sources.ts';
import type { Change, ComparedRun, RunDiff, StepDiff } from './views.ts';

/** How many good runs are searched for one that the same trigger started. */
const CANDIDATES = 20;
const DEFAULT_BOUNDS: Bounds = { steps: LIMITS.runDiffSteps, diffBytes: LIMITS.runDiffBytes };

/** The order in which a step's changes are listed, from causes to effects. */
const ASPECTS: Change['aspect'][] = ['definition', 'code', 'input', 'output', 'result'];

interface Bounds {
  steps: number;
  diffBytes: number;
}

type Pair = [before: VisitFacts | undefined, after: VisitFacts | undefined];

/** Compares a run with another, which by default is the last one before it that succeeded. Ids may be prefixes. */
export async function diffRuns(
  app: App,
  ids: { before?: string | undefined; after: string },
  bounds = DEFAULT_BOUNDS,
): Promise<RunDiff> {
  const find = async (typed: string): Promise<RunSummary> => readRun(app.store, (await lookUp(app, typed, 'run')).id);
  const after = await find(ids.after);
  const before = ids.before === undefined ? await lastGoodBefore(app, after) : await find(ids.before);
  const [old, fresh] = [await runFacts(app, before.id), await runFacts(app, after.id)];
  await findScriptSources(app.project, old, fresh);
  // Evidence was masked as it was written. A saved definition was not, and may have a secret typed into it.
  const masker = new Secrets(app.project, app.environment).masker([...old.secrets, ...fresh.secrets]);
  const comparer = new FactComparer(app, masker, bounds.diffBytes);
  const changes = comparer.changes(
    [...textFacts('result', { status: before.status, error: before.error }), ...old.facts],
    [...textFacts('result', { status: after.status, error: after.error }), ...fresh.facts],
  );
  const steps = pairUp(old.visits, fresh.visits).map((pair) => stepDiff(comparer, pair));
  const differing = steps.filter(({ change }) => change !== 'same');
  const listed = new Set([...new Set([...differing, ...steps])].slice(0, bounds.steps));
  return {
    before: comparedRun(before, old),
    after: comparedRun(after, fresh),
    same: changes.length + differing.length === 0,
    changes,
    steps: steps.filter((step) => listed.has(step)),
    left_out: steps.length - listed.size,
  };
}

/** A workflow's schedules may give it different work, so a run of the same one is preferred. */
async function lastGoodBefore({ store }: App, run: RunSummary): Promise<RunSummary> {
  const candidates = await store.db
    .selectFrom('runs')
    .selectAll()
    .where('workflow', '=', run.workflow)
    .where('purpose', '=', run.purpose)
    .where('status', '=', 'succeeded')
    .where('position', '<', run.position)
    .orderBy('position', 'desc')
    .limit(CANDIDATES)
    .execute();
  const { variant } = (await historyOf(store, run.id)).created;
  for (const candidate of candidates)
    if ((await historyOf(store, candidate.id)).created.variant === variant) return candidate;
  if (candidates[0]) return candidates[0];
  throw new CountersignError('not_found', `No run of ${run.workflow} that is still kept succeeded before ${run.id}.`, {
    code: 'no_good_run',
    hint: `Name the run to compare it with. "countersign runs ${run.workflow}" lists them.`,
  });
}

/** Keeps the later run's order. A visit that only the earlier run made follows the one that it followed there. */
function pairUp(before: VisitFacts[], after: VisitFacts[]): Pair[] {
  const [old, inBoth] = [new Map(before.map((visit) => [visit.key, visit])), new Set(after.map(({ key }) => key))];
  const removedAfter = new Map<string, Pair[]>();
  const first: Pair[] = [];
  let removed = first;
  for (const visit of before) {
    if (inBoth.has(visit.key)) {
      removed = [];
      removedAfter.set(visit.key, removed);
    } else removed.push([visit, undefined]);
  }
  return first.concat(
    after.flatMap((visit): Pair[] => [[old.get(visit.key), visit], ...(removedAfter.get(visit.key) ?? [])]),
  );
}

function stepDiff(comparer: FactComparer, [before, after]: Pair): StepDiff {
  const { id, path, item } = (after ?? before) as VisitFacts;
  const step = { id, path, item, before: before?.visit ?? null, after: after?.visit ?? null };
  if (!before || !after) return { ...step, change: after ? 'added' : 'removed', changes: [] };
  const changes = comparer.changes(before.facts, after.facts);
  const isExplained = changes.some(({ aspect }) => aspect === 'code' || aspect === 'definition');
  // Files are hashed by name as a run starts. Only the attempt's own hash shows an edit that was made after that.
  if (!isExplained && before.codeHash && after.codeHash && before.codeHash !== after.codeHash) {
    const hashes = { before: shortHash(before.codeHash), after: shortHash(after.codeHash) };
    changes.push({ aspect: 'code', name: 'as it ran', ...hashes, diff: null, note: null });
  }
  changes.sort((a, b) => ASPECTS.indexOf(a.aspect) - ASPECTS.indexOf(b.aspect));
  return { ...step, change: changes.length > 0 ? 'changed' : 'same', changes };
}

function comparedRun({ id, workflow, status, createdAt, finishedAt }: RunSummary, { usage }: RunFacts): ComparedRun {
  return {
    id,
    workflow,
    created_at: isoTime(createdAt),
    ...measures({ status, startedAt: createdAt, finishedAt, usage }),
  };
}
