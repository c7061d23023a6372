import { StepError } from '../../core/errors.ts';
import { mapValues } from '../../core/json/json.ts';
import { Masker } from '../../core/masking/mask.ts';
import type { Secret } from '../../core/masking/search.ts';
import { parseDotenv } from '../../core/settings/dotenv.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { statOf } from '../files/files.ts';
import { PastSecrets } from './past-secrets.ts';
import type { Project } from './project.ts';
import { readSource } from './source.ts';

export type Environment = Record<string, string | undefined>;

/** Secrets by name: from the environment, or else from the project's `.env` as it is now. */
export class Secrets {
  readonly problems: Problem[];
  readonly past: PastSecrets;
  readonly #environment: Environment;
  readonly #file: Map<string, string>;

  constructor(project: Project, environment: Environment) {
    const source = readSource(project, project.envFile);
    const { values, problems } = parseDotenv(source.name, 'text' in source ? source.text : '');
    const whole =
      'error' in source
        ? statOf(project.envFile)?.isFile() &&
          `${source.error} None of its secrets is set.\nKeep it readable and small.`
        : source.isWindows1252 && 'The file is not UTF-8, so it is read as Windows-1252.\nSave it as UTF-8.';
    if (whole)
      problems.unshift({ file: source.name, line: 1, column: 1, severity: 'warning', rule: 'dotenv', message: whole });
    this.problems = problems;
    this.past = new PastSecrets(project);
    this.#environment = environment;
    this.#file = values;
  }

  get(name: string): string | undefined {
    return (Object.hasOwn(this.#environment, name) && this.#environment[name]) || this.#file.get(name) || undefined;
  }

  /** The environment with the values of `.env` added, for running a step outside its project. */
  asEnvironment(): Environment {
    const ofFile = [...this.#file.keys()].map((name) => [name, this.get(name)]);
    return { ...this.#environment, ...Object.fromEntries(ofFile) };
  }

  /** Fills a map from variable to secret name. */
  variables(names: Record<string, string>): Record<string, string> {
    return mapValues(names, (name) => {
      const value = this.get(name);
      if (value !== undefined) return value;
      throw new StepError(`The secret ${name} is not set. Export it, or add ${name}=… to the project's .env.`);
    });
  }

  /** Records the present values of some secrets, so that they are still masked after they have been replaced. */
  remember(names: string[]): void {
    for (const name of names) {
      const value = this.get(name);
      if (value !== undefined) this.past.add(name, value);
    }
  }

  /** Every value that some secrets have or had, including one in `.env` that the environment overrides. */
  allValues(names: Iterable<string>): Secret[] {
    return [...new Set(names)].flatMap((name) => {
      const values = new Set([this.get(name), this.#file.get(name), ...this.past.values(name, this.get(name))]);
      return [...values].flatMap((value) => (value ? { name, value } : []));
    });
  }

  masker(names: Iterable<string>): Masker {
    return new Masker(this.allValues(names));
  }
}
