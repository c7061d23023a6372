import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import { addressOf } from '../../../../core/runs/paths.ts';
import type { AttemptRecord } from '../../../../core/runs/run-history.ts';
import { decodeText } from '../../../../core/text/decode.ts';
import { unicodePattern } from '../../../../core/text/unicode-pattern.ts';
import { sourceTextOf } from '../../../../core/workflow/step-kinds.ts';
import type { TaskStep } from '../../../../core/workflow/workflow.ts';
import { readRange, statOf } from '../../../../host/files/files.ts';
import type { Project } from '../../../../host/project/project.ts';
import { folderOf, type SavedDefinition } from '../../../../host/project/workflows/snapshot.ts';
import type { AttemptProfile } from '../../inspect/attempt-profile.ts';
import { DRIFT_CHECK } from '../../model/finding.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import type { Observation } from '../../review/baseline.ts';

const letterOrDigit = unicodePattern(String.raw`[\p{L}\p{N}]`);

/** Turns one run's attempts into observations. The definition and the code are read only if a rule asks. */
export class Observer {
  readonly #project: Project;
  readonly #run: string;
  readonly #load: () => SavedDefinition;
  readonly #code = new Map<string, string>();
  #definition: SavedDefinition | undefined;

  constructor(project: Project, run: string, load: () => SavedDefinition) {
    this.#project = project;
    this.#run = run;
    this.#load = load;
  }

  get definition(): SavedDefinition {
    this.#definition ??= this.#load();
    return this.#definition;
  }

  observe(
    path: string,
    { result, codeHash, startedAt }: AttemptRecord,
    profiled: AttemptProfile | undefined,
  ): Observation {
    const { series = '', status, error = null, checks = [], metrics = {}, concerns = [], exitCode } = result ?? {};
    const address = addressOf(path);
    const step = (): TaskStep => this.definition.workflow.all.get(address) as TaskStep;
    const failed = checks.filter(({ passed }) => !passed).map(({ check }) => check);
    // A step that Pulse itself stopped had done its work, and that work is what is judged.
    const hasFailed = status !== 'succeeded' && !failed.includes(DRIFT_CHECK);
    return {
      sources: [],
      ...profiled,
      series,
      step: address,
      run: this.#run,
      path,
      at: startedAt,
      code: codeHash,
      error: hasFailed ? (error ?? '') : null,
      ignoredChecks: hasFailed && exitCode === 0 && failed.length > 0 && step().continueOnError ? failed : [],
      concerns,
      metrics: Object.entries(metrics).flatMap(([name, value]) => {
        const { goal, target } = step().metrics[name] ?? {};
        return goal ? [{ name, value, goal, target }] : [];
      }),
      mayBeEmpty: () => step().mayBeEmpty,
      codeText: () => this.#codeOf(step()),
      mentions: (word) => hasWord(this.#codeOf(step()), word),
    };
  }

  /** Its command or prompt, its code files, and the names that its expressions read. */
  #codeOf(step: TaskStep): string {
    let code = this.#code.get(step.address);
    if (code === undefined) {
      const files = Object.keys(
        (Object.hasOwn(this.definition.code, step.address) && this.definition.code[step.address]) || {},
      )
        .map((name) => resolve(folderOf(this.#project, this.definition), name))
        .filter((path) => statOf(path)?.isFile())
        .map((path) => decodeText(readRange(realpathSync(path), 0, PULSE_LIMITS.profiledBytes)));
      const expressions = [...step.expect.checks, ...Object.values(step.metrics).map(({ value }) => value)];
      const written = [sourceTextOf(step), ...Object.keys(step.expect.files)];
      code = [...written, ...files, ...expressions.map(({ source }) => source), ...step.references.flat()].join('\n');
      this.#code.set(step.address, code);
    }
    return code;
  }
}

/** `price` is not in `unit_price`. */
function hasWord(code: string, word: string): boolean {
  if (!letterOrDigit().test(word)) return false;
  const edge = (character: string | undefined, look: string): string =>
    letterOrDigit().test(character ?? '') ? `(?${look}[\\p{L}\\p{N}_])` : '';
  return new RegExp(`${edge(word[0], '<!')}${escapeRegExp(word)}${edge(word.at(-1), '!')}`, 'u').test(code);
}
