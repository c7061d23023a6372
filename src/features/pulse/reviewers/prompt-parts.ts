import { addressOf } from '../../../core/runs/paths.ts';
import { fenced, fill } from '../../../core/text/fill.ts';
import { count, truncate } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { readSource } from '../../../host/project/source.ts';
import { retractedIds } from '../../../host/store/records/memory.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { PromptPart } from '../../../runtime/turns/kind.ts';
import { cutTo } from '../../../runtime/turns/prompt/write-prompt.ts';
import type { Turn } from '../../../runtime/turns/turn.ts';
import { type Finding, MODULE_OF, UNRESOLVED } from '../model/finding.ts';
import { listFindings } from '../store/findings.ts';
import { type PastRun, pastRun, pastRuns } from '../store/past-runs.ts';
import briefSection from './prompts/brief.md?raw';
import bugReview from './prompts/bug_review.md?raw';
import findingsSection from './prompts/findings.md?raw';
import historySection from './prompts/history.md?raw';
import strategyAuditor from './prompts/strategy_auditor.md?raw';
import tracesSection from './prompts/traces.md?raw';
import { subjectOf } from './subject.ts';
import { traceText } from './trace-text.ts';

const LISTED_RUNS = 20;
const TRACED_RUNS = 3;
const VISITS_PER_STEP = 2;
const LEAST_TRACE_BYTES = 500;
/** For a trace's heading and fence, and for the section's own words. */
const FRAME_BYTES = 400;

/**
 * Matches the `contract` key, which is removed from prompts: only an upgrade's own turn is told a contract's version.
 */
const CONTRACT = /["']?\bcontract["']?[ \t]*:\s*["']?\d[\d.]*["']?(?:,|[ \t]+#.*)?/g;

export const brief: PromptPart = ({ run, origin }) => {
  const question = subjectOf(run).module === 'bug_review' ? bugReview : strategyAuditor;
  return fill(briefSection, { workflow: origin.workflow, question: question.trim() });
};

export const findings: PromptPart = async (turn, room) => {
  const { candidates } = subjectOf(turn.run);
  const all = await findingsInContext(turn);
  const line = ({ id, rule, step, status, firstRun, message }: Finding): string =>
    `${id}, ${MODULE_OF[rule]} ${rule} at ${step}, ${status}, since ${firstRun}: ${truncate(message, 400)}`;
  const listed = (some: Finding[]): string => (some.length > 0 ? fenced(some.map(line).join('\n')) : 'None.');
  const text = fill(findingsSection, {
    candidates: listed(all.filter(({ id }) => candidates.includes(id))),
    known: listed(all.filter(({ id }) => !candidates.includes(id)).slice(0, LISTED_RUNS)),
  });
  return cutTo(text, Math.floor(room / 3));
};

export const history: PromptPart = async ({ run, runtime, origin }, room) => {
  const runs = await pastRuns(runtime.store, origin.workflow, { limit: LISTED_RUNS });
  const line = ({ summary, attempts }: PastRun): string => {
    const metrics = attempts.flatMap(({ path, result }) =>
      Object.entries(result?.metrics ?? {}).map(([name, value]) => `${path} ${name} = ${value}`),
    );
    return truncate([summary.id, isoTime(summary.createdAt), summary.status, ...metrics].join('  '), 300);
  };
  const file = runtime.project.expand(run.definition.file);
  const source = readSource(runtime.project, file);
  const yaml = 'text' in source && !runtime.project.isHidden(file) ? source.text.replace(CONTRACT, '') : '';
  const definition = fenced(cutTo(yaml, Math.floor(room / 6)));
  return fill(historySection, { folder: run.folder, definition, runs: fenced(runs.map(line).join('\n')) });
};

/** The latest runs, and the one on each side of where a candidate began. Every step gets an equal share of the room. */
export const traces: PromptPart = async (turn, room) => {
  const { store, evidence } = turn.runtime;
  const { workflow } = turn.origin;
  const runs = new Map(
    (await pastRuns(store, workflow, { limit: TRACED_RUNS })).reverse().map((run) => [run.summary.id, run]),
  );
  const candidates = (await findingsInContext(turn)).filter(({ id }) => subjectOf(turn.run).candidates.includes(id));
  for (const id of new Set(candidates.flatMap(({ firstRun }) => firstRun ?? []).slice(0, TRACED_RUNS))) {
    const first = await findRun(store.db, id);
    const around = first
      ? [await pastRun(store, first), ...(await pastRuns(store, workflow, { limit: 1, before: first.position }))]
      : [];
    for (const run of around) runs.set(run.summary.id, run);
  }

  const cited = new Set(
    candidates.flatMap(({ evidence: citations }) => citations.map(({ run, path }) => `${run} ${path}`)),
  );
  const all = [...runs.values()].flatMap(({ summary, attempts }) => {
    const visits = new Map<string, number>();
    return attempts.flatMap((attempt) => {
      const nth = (visits.get(addressOf(attempt.path)) ?? 0) + 1;
      visits.set(addressOf(attempt.path), nth);
      return nth <= VISITS_PER_STEP || cited.has(`${summary.id} ${attempt.path}`) ? [{ run: summary.id, attempt }] : [];
    });
  });
  const shown = all.slice(0, Math.floor((room - FRAME_BYTES) / (LEAST_TRACE_BYTES + FRAME_BYTES)));
  const share = Math.floor((room - FRAME_BYTES) / shown.length) - FRAME_BYTES;
  const texts = shown.map(
    ({ run, attempt }) => `Run ${run}, step ${attempt.path}:\n\n${fenced(cutTo(traceText(evidence, attempt), share))}`,
  );
  const rest = all.length > shown.length ? [`${count(all.length - shown.length, 'more trace')} did not fit.`] : [];
  return fill(tracesSection, { traces: [...texts, ...rest].join('\n\n') });
};

async function findingsInContext({ runtime: { store }, origin: { workflow } }: Turn): Promise<Finding[]> {
  const retracted = await retractedIds(store.db, workflow);
  const all = await listFindings(store.db, { workflow, status: [...UNRESOLVED, 'dismissed'] });
  // No turn after an upgrade's is told of its version.
  return all.filter(({ id, rule }) => !retracted.has(id) && rule !== 'orphan-stamp');
}
