import type { Log } from '../../../core/log.ts';
import type { Problem } from '../../../core/yaml/problem.ts';
import type { Scan } from '../../../runtime/feature/worker.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { brokenTopic } from '../model/notice.ts';
import { endTopic } from '../store.ts';
import { describeErrors, recordErrors } from './definition-errors.ts';

/** Tells of files that have errors, and of their mending. The journal has each once, however many workers see it. */
export class BrokenFiles {
  readonly #runtime: Runtime;
  readonly #log: Log;
  /** The errors at the last look, and those last told of, by workflow. */
  readonly #seen = new Map<string | null, string>();
  readonly #told = new Map<string | null, string>();

  constructor(runtime: Runtime, log: Log) {
    this.#runtime = runtime;
    this.#log = log;
  }

  async onScan({ sharedErrors, folderErrors, workflows }: Scan): Promise<void> {
    await this.#look(null, [...sharedErrors, ...folderErrors]);
    if (sharedErrors.length === 0) for (const { name, errors } of workflows) await this.#look(name, errors);
    const present = new Set(workflows.map(({ name }) => name));
    for (const workflow of [...this.#seen.keys(), ...this.#told.keys()])
      if (workflow !== null && !present.has(workflow)) await this.#forget(workflow);
  }

  /** Takes the errors of a workflow's files, or with null of the project's own. */
  async #look(workflow: string | null, problems: Problem[]): Promise<void> {
    const errors = describeErrors(problems);
    if (this.#told.get(workflow) === errors) return void this.#seen.delete(workflow);
    // A file that is half saved looks broken for a moment.
    if (errors && this.#seen.get(workflow) !== errors) return void this.#seen.set(workflow, errors);
    const isNews = await recordErrors(this.#runtime, workflow, errors);
    const name = workflow ?? 'The project';
    if (errors) this.#log('error', 'definition.broken', `${name} has errors. ${errors}`, { workflow });
    else if (isNews) this.#log('info', 'definition.mended', `${name} has no errors any more.`, { workflow });
    this.#told.set(workflow, errors);
  }

  /** For a workflow that is gone. If it comes back with errors, those are news. */
  async #forget(workflow: string): Promise<void> {
    if (this.#told.get(workflow)) await this.#runtime.store.write(({ db }) => endTopic(db, brokenTopic(workflow)));
    for (const known of [this.#seen, this.#told]) known.delete(workflow);
  }
}
