import type { Log } from '../../../core/log.ts';
import type { Problem } from '../../../core/yaml/problem.ts';
import type { Scan } from '../../../runtime/feature/worker.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { brokenTopic } from '../model/notice.ts';
import { endTopic } from '../store.ts';
import { describeErrors, recordErrors } from './definition-errors.ts';

/** Records errors in definition files, and their repair. Each is recorded once, however many workers find it. */
export class BrokenFiles {
  readonly #runtime: Runtime;
  readonly #log: Log;
  /** By workflow: the errors that the previous scan found, and the errors that were last reported. */
  readonly #seen = new Map<string | null, string>();
  readonly #reported = new Map<string | null, string>();

  constructor(runtime: Runtime, log: Log) {
    this.#runtime = runtime;
    this.#log = log;
  }

  async onScan({ sharedErrors, folderErrors, workflows }: Scan): Promise<void> {
    await this.#check(null, [...sharedErrors, ...folderErrors]);
    if (sharedErrors.length === 0) for (const { name, errors } of workflows) await this.#check(name, errors);
    const present = new Set(workflows.map(({ name }) => name));
    for (const workflow of [...this.#seen.keys(), ...this.#reported.keys()])
      if (workflow !== null && !present.has(workflow)) await this.#forget(workflow);
  }

  /** `workflow` is null for the project's own files. */
  async #check(workflow: string | null, problems: Problem[]): Promise<void> {
    const errors = describeErrors(problems);
    if (this.#reported.get(workflow) === errors) return void this.#seen.delete(workflow);
    // A half-saved file looks broken for a moment, so errors are reported only if two scans in a row find them.
    if (errors && this.#seen.get(workflow) !== errors) return void this.#seen.set(workflow, errors);
    const hasChanged = await recordErrors(this.#runtime, workflow, errors);
    const name = workflow ?? 'The project';
    if (errors) this.#log('error', 'definition.broken', `${name} has errors. ${errors}`, { workflow });
    else if (hasChanged) this.#log('info', 'definition.mended', `${name} has no errors any more.`, { workflow });
    this.#reported.set(workflow, errors);
  }

  /** Forgets a deleted workflow, so that its errors are reported again if it comes back with them. */
  async #forget(workflow: string): Promise<void> {
    if (this.#reported.get(workflow)) await this.#runtime.store.write(({ db }) => endTopic(db, brokenTopic(workflow)));
    for (const known of [this.#seen, this.#reported]) known.delete(workflow);
  }
}
