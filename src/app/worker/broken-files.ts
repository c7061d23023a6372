import type { Problem } from '../../core/definition/problem.ts';
import { ENGINE } from '../../core/journal/actor.ts';
import { brokenTopic } from '../../core/journal/notice.ts';
import { PROJECT_STREAM, workflowStream } from '../../core/journal/streams.ts';
import type { Log } from '../../core/log.ts';
import { count } from '../../core/words.ts';
import { endTopic, hasTopic } from '../../host/store/outbox.ts';
import { stamp } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';

const QUOTED_ERRORS = 3;

/** Tells of files that have errors, and of their mending. The journal has each once, however many workers see it. */
export class BrokenFiles {
  readonly #app: App;
  readonly #log: Log;
  /** The errors at the last look, and those last told of, by workflow. */
  readonly #seen = new Map<string | null, string>();
  readonly #told = new Map<string | null, string>();

  constructor(app: App, log: Log) {
    this.#app = app;
    this.#log = log;
  }

  /** Takes the errors of a workflow's files, or with null of the project's own, at each look. */
  async look(workflow: string | null, problems: Problem[]): Promise<void> {
    const errors = describe(problems);
    if (this.#told.get(workflow) === errors) return void this.#seen.delete(workflow);
    // A file that is half saved looks broken for a moment.
    if (errors && this.#seen.get(workflow) !== errors) return void this.#seen.set(workflow, errors);
    const isNews = await this.#record(workflow, errors);
    const name = workflow ?? 'The project';
    if (errors) this.#log('error', 'definition.broken', `${name} has errors. ${errors}`, { workflow });
    else if (isNews) this.#log('info', 'definition.mended', `${name} has no errors any more.`, { workflow });
    this.#told.set(workflow, errors);
  }

  /** For a workflow that is gone. If it comes back with errors, those are news. */
  async forget(workflow: string): Promise<void> {
    if (this.#told.get(workflow)) await this.#app.store.write(({ db }) => endTopic(db, brokenTopic(workflow)));
    for (const known of [this.#seen, this.#told]) known.delete(workflow);
  }

  async #record(workflow: string | null, errors: string): Promise<boolean> {
    const { store } = this.#app;
    const isKnown = async (db: typeof store.db): Promise<boolean> =>
      (await hasTopic(db, brokenTopic(workflow))) === Boolean(errors);
    if (await isKnown(store.db)) return false;
    const stream = workflow === null ? PROJECT_STREAM : workflowStream(workflow);
    const event = errors
      ? ({ type: 'definition.broken', workflow, errors } as const)
      : ({ type: 'definition.mended', workflow } as const);
    return store.write(async (tx) => {
      await tx.lock(stream);
      if (await isKnown(tx.db)) return false;
      await tx.append(stream, [stamp(this.#app, ENGINE, event)]);
      return true;
    });
  }
}

function describe(problems: Problem[]): string {
  const quoted = problems
    .slice(0, QUOTED_ERRORS)
    .map(({ file, line, column, message }) => `${file}:${line}:${column} ${message}`);
  const rest = problems.length - QUOTED_ERRORS;
  return [...quoted, ...(rest > 0 ? [`And ${count(rest, 'more error')}.`] : [])].join('\n');
}
