import type { Expression } from '../../../core/expression/expression.ts';
import { isObject, type JsonObject } from '../../../core/json/json.ts';
import type { Problem } from '../../../core/yaml/problem.ts';
import type { Place, YamlFile } from '../../../core/yaml/yaml-file.ts';
import type { Content, GivenAnswer, StandIn, TestSpec } from './test-schema.ts';

/** A test file that has been read. It can be run only if its file has no errors. */
export interface TestCase {
  name: string;
  /** The folder that the paths of its fixtures start from. */
  folder: string;
  file: YamlFile;
  spec: TestSpec;
  checks: Expression[];
}

export function describeProblem({ file, line, column, message }: Omit<Problem, 'rule' | 'severity'>): string {
  return `${file}:${line}:${column}: ${message}`;
}

/** A message about the part of a test at a place, or about the nearest part above it that the file has. */
export function problemAt({ file }: TestCase, at: Place, message: string): string {
  return describeProblem({ ...file.positionOf(at, true), message });
}

/** The values under a key that takes one value or lists of them, each with its place. */
export function entriesAt<T>(given: T | (T | T[])[], at: Place): [T, Place][] {
  return Array.isArray(given) ? given.flatMap((inner, index) => entriesAt<T>(inner, [...at, index])) : [[given, at]];
}

export function standInsOf({ steps = {} }: TestSpec, key: string): [StandIn, Place][] {
  return entriesAt<StandIn | null>(steps[key] ?? null, ['steps', key]).map(([standIn, at]) => [standIn ?? {}, at]);
}

export function answerOf(given: GivenAnswer): Exclude<GivenAnswer, string> {
  return typeof given === 'string' ? { option: given } : given;
}

/** Every path of a fixture in a test, with its place. */
export function fixturesOf(spec: TestSpec): [path: string, at: Place][] {
  const within = (value: unknown, at: Place): [string, Place][] => {
    if (typeof value === 'string') return [[value, at]];
    const named = isObject(value) ? Object.entries(value as Record<string, Content | true>) : [];
    return named.flatMap(([name, given]): [string, Place][] =>
      typeof given === 'string' ? [[given, [...at, name]]] : [],
    );
  };
  const ofSteps: [Pick<StandIn, 'text_file' | 'writes'> & { files?: unknown }, Place][] = [
    ...Object.keys(spec.steps ?? {}).flatMap((key) => standInsOf(spec, key)),
    ...Object.entries(spec.expect?.steps ?? {}).flatMap(([key, given]) => entriesAt(given, ['expect', 'steps', key])),
  ];
  return [
    ...within(spec.body_file, ['body_file']),
    ...within(spec.state, ['state']),
    ...within(spec.expect?.files, ['expect', 'files']),
    ...ofSteps.flatMap(([step, at]) =>
      (['text_file', 'files', 'writes'] as const).flatMap((key) => within(step[key], [...at, key])),
    ),
  ];
}

/** Keeps a value such as `1.10` as it was typed, as a workflow's own file does. */
export function withSpellings(file: YamlFile, spec: TestSpec): TestSpec {
  const spelled = (at: Place, values: JsonObject | undefined): JsonObject | undefined =>
    values && file.withSpelling(at, values);
  return { ...spec, inputs: spelled(['inputs'], spec.inputs), event: spelled(['event'], spec.event) };
}
