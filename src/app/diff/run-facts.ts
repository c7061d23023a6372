import type { Decision } from '../../core/decisions/decision.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Json } from '../../core/json/json.ts';
import { comparableJson } from '../../core/json/spelling.ts';
import { showItem } from '../../core/runs/items.ts';
import { addressOf, shortPath } from '../../core/runs/paths.ts';
import { RunHistory, type VisitRecord } from '../../core/runs/run-history.ts';
import type { Usage } from '../../core/turns/trace.ts';
import { addUsage } from '../../core/turns/usage.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import type { App } from '../app.ts';
import { decisionView } from '../views/decision-view.ts';
import { usageView } from '../views/turn-view.ts';
import { attemptFacts } from './attempt-facts.ts';
import { definitionFacts } from './definition-facts.ts';
import { type Fact, jsonFacts, textFacts } from './facts.ts';
import type { ComparedVisit, Measures, StepDiff } from './views.ts';

export interface VisitFacts extends Pick<StepDiff, 'id' | 'path' | 'item'> {
  /** Pairs it with a visit of the other run. It has each loop item's value where the path has its index. */
  key: string;
  visit: ComparedVisit;
  codeHash: string | undefined;
  facts: Fact[];
}

export interface RunFacts {
  usage: Usage | undefined;
  /** The names of the secrets that its steps use. */
  secrets: string[];
  facts: Fact[];
  /** In the order that they began, with each child run's after the step that started it. */
  visits: VisitFacts[];
}

/** All that can be compared of a run and its children. It reads the masked journal, and opens no output. */
export async function runFacts(app: App, run: string): Promise<RunFacts> {
  const events = await app.store.events(runStream(run));
  const history = new RunHistory(events);
  const definition = definitionFacts(app, history);
  const recorded = recordedValues(events, await listDecisions(app.store.db, { run }));
  const locate = itemLocator(events);
  const visits: VisitFacts[] = [];
  for (const visit of history.visits.values()) {
    const { id, path, status, error, attempts } = visit;
    const last = attempts.at(-1);
    const child = visit.child ? await runFacts(app, visit.child) : undefined;
    const usage = child?.usage ?? attempts.map(({ result }) => result?.usage).reduce(addUsage, undefined);
    const own = { id, path: shortPath(path), ...locate(path) };
    const facts = [
      ...textFacts('result', { status, error, attempts: attempts.length || null }),
      ...(definition.steps.get(addressOf(path)) ?? []),
      ...(last ? attemptFacts(app.evidence, run, last) : []),
      ...(recorded.get(path) ?? []),
      ...(child?.facts ?? []),
    ];
    const measured = measures({ ...visit, usage });
    visits.push({ ...own, visit: { run, path, ...measured }, codeHash: last?.codeHash, facts });
    for (const inner of child?.visits ?? []) {
      const place = { key: `${own.key}/${inner.key}`, path: `${own.path}/${inner.path}` };
      visits.push({ ...inner, ...place, item: inner.item ?? own.item });
    }
  }
  const facts = [
    ...definition.workflow,
    ...jsonFacts('input', 'inputs.', history.created.inputs),
    ...jsonFacts('output', 'outputs.', history.conclusion?.outputs),
  ];
  return { usage: history.usage, secrets: definition.secrets, facts, visits };
}

type Timed = Pick<VisitRecord, 'startedAt' | 'finishedAt'> & { status: string; usage: Usage | undefined };

export function measures({ status, startedAt, finishedAt, usage }: Timed): Measures {
  const used = usageView(usage);
  return {
    status,
    duration_ms: finishedAt === null ? null : finishedAt - startedAt,
    cost_usd: used?.cost_usd ?? null,
    tokens: used && used.input_tokens + used.output_tokens,
  };
}

/** The variables that each visit set and the answer that it got, by its path. */
function recordedValues(events: Recorded[], decisions: Decision[]): Map<string | null, Fact[]> {
  const values = new Map<string | null, Fact[]>();
  for (const event of events)
    if (event.type === 'step.finished') values.set(event.path, jsonFacts('output', 'vars.', event.set));
  for (const { path, option, note, inputs } of decisions.map(decisionView)) {
    const answer = [...textFacts('output', { answer: option, note }), ...jsonFacts('output', 'answer.', inputs ?? {})];
    values.set(path, [...(values.get(path) ?? []), ...answer]);
  }
  return values;
}

/** An item is known by its value, so that one added at the front of a list does not make all the others differ. */
function itemLocator(events: Recorded[]): (path: string) => Pick<VisitFacts, 'key' | 'item'> {
  const items = new Map<string, { value: Json; identity: string }>();
  for (const event of events) {
    if (event.type !== 'loop.listed') continue;
    const seen = new Map<string, number>();
    for (const [index, value] of event.items.entries()) {
      const text = comparableJson(value);
      seen.set(text, (seen.get(text) ?? 0) + 1);
      items.set(`${event.path}[${index}]`, { value, identity: `[${text} ${seen.get(text)}]` });
    }
  }
  return (path) => {
    let item: string | null = null;
    const key = path.replace(/\[\d+\]/g, (index, offset: number) => {
      const found = items.get(path.slice(0, offset) + index);
      if (found) item = showItem(found.value);
      return found?.identity ?? index;
    });
    return { key, item };
  };
}
