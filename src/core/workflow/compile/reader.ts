import { LineCounter } from 'yaml';
import {
  type Computed,
  type Expression,
  ExpressionSyntaxError,
  literal,
  parseExpression,
  type Reference,
} from '../../expression/expression.ts';
import { parseTemplate, parseValue, TemplateSyntaxError, unwrap } from '../../expression/template.ts';
import { isObject, type Json, mapValues } from '../../json/json.ts';
import { suggestExpression } from '../../yaml/other-runners.ts';
import type { Complaint, Place, YamlFile } from '../../yaml/yaml-file.ts';
import type { StepList } from '../workflow.ts';

/** Gives the text of a file in the workflow's folder, or why there is none. */
export type ReadFile = (path: string) => { name: string; text: string } | { error: string };

/** Where an expression is in the workflow, which decides the names that it may use. */
export interface ExpressionSite {
  list: StepList;
  /** Whether `self` means something here. */
  self?: boolean;
}

/** An expression's references, collected so that they can be checked once every step is known. */
export interface Use extends ExpressionSite, Pick<Complaint, 'at' | 'elsewhere'> {
  references: Reference[];
}

const UNREADABLE: Expression = { source: '', comparedSteps: [], ...literal(null) };

/** Reads the expressions and templates of one workflow file, and reports those that do not parse. */
export class Reader {
  readonly file: YamlFile;
  readonly readFile: ReadFile;
  readonly uses: Use[] = [];
  /** The inputs and variables that the file declares or sets. */
  readonly declared: { inputs: Set<string>; vars: Set<string> };
  readonly #names: Set<string>;

  /** `declared` is for a file whose expressions are about another file's workflow. */
  constructor(file: YamlFile, readFile: ReadFile, declared?: Reader['declared']) {
    this.file = file;
    this.readFile = readFile;
    const top = isObject(file.data) ? file.data : {};
    this.declared = declared ?? {
      inputs: new Set(keysOf(top.inputs)),
      vars: new Set([...keysOf(top.vars), ...variablesSetIn([top.steps, top.finally])]),
    };
    this.#names = new Set([...this.declared.inputs, ...this.declared.vars]);
  }

  expression(source: string, at: Place, from: ExpressionSite): Expression {
    return this.#read(at, from, () => parseExpression(unwrap(source), this.#names));
  }

  condition(source: string | undefined, at: Place, from: ExpressionSite): Expression | undefined {
    return source === undefined ? undefined : this.expression(source, at, from);
  }

  /** Parses a string as a CEL expression without `${{ }}`. Any other value is read as `value` reads it. */
  formula(value: Json, at: Place, from: ExpressionSite): Computed {
    return typeof value === 'string' ? this.expression(value, at, from) : this.value(value, at, from);
  }

  formulas(values: Record<string, Json> | undefined, at: Place, from: ExpressionSite): Record<string, Computed> {
    return mapValues(values ?? {}, (value, key) => this.formula(value, [...at, key], from));
  }

  /** Parses a value whose strings may contain `${{ }}`. */
  value(value: Json, at: Place, from: ExpressionSite): Computed {
    return this.#read(at, from, () => parseValue(this.file.withSpelling(at, value), this.#names));
  }

  optionalValue(value: Json | undefined, at: Place, from: ExpressionSite): Computed | undefined {
    return value === undefined ? undefined : this.value(value, at, from);
  }

  values(values: Record<string, Json> | undefined, at: Place, from: ExpressionSite): Record<string, Computed> {
    return mapValues(values ?? {}, (value, key) => this.value(value, [...at, key], from));
  }

  /** Parses a template from its own file. A mistake is reported at its line in that file. */
  templateFile(path: string, at: Place, from: ExpressionSite): { source: string; template: Computed } {
    const found = this.readFile(path);
    if ('error' in found) {
      const fix = "Give a path from the workflow's folder.";
      this.file.report({ at, rule: 'missing-file', problem: found.error, fix });
      return { source: '', template: UNREADABLE };
    }
    const positionOf = positionsIn(found.name, found.text);
    try {
      const template = parseTemplate(found.text, this.#names, ({ references }, offset) =>
        this.uses.push({ ...from, at, references, elsewhere: positionOf(offset) }),
      );
      return { source: found.text, template };
    } catch (error) {
      if (!(error instanceof TemplateSyntaxError)) throw error;
      this.file.report({ at, elsewhere: positionOf(error.offset), rule: 'expression', ...explain(error) });
      return { source: found.text, template: UNREADABLE };
    }
  }

  #read<T extends Computed>(at: Place, from: ExpressionSite, parse: () => T): T | Expression {
    try {
      const computed = parse();
      if (computed.references.length > 0) this.uses.push({ ...from, at, references: computed.references });
      return computed;
    } catch (error) {
      if (!(error instanceof ExpressionSyntaxError)) throw error;
      this.file.report({ at, rule: 'expression', ...explain(error) });
      return UNREADABLE;
    }
  }
}

function positionsIn(file: string, text: string): (offset: number) => Complaint['elsewhere'] {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  return (offset) => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
}

function explain({ message }: ExpressionSyntaxError): { problem: string; fix: string } {
  return { problem: `The expression is not valid: ${message}.`, fix: suggestExpression(message) };
}

function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

function variablesSetIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(variablesSetIn);
  if (!isObject(value)) return [];
  const taken = Array.isArray(value.sets) ? value.sets.map(String) : keysOf(value.sets);
  return [...keysOf(value.set), ...taken, ...variablesSetIn([value.steps, value.options])];
}
