import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  type Pair,
  Parser,
  type YAMLMap,
} from 'yaml';
import { messageOf } from '../errors.ts';
import type { Json } from '../json/json.ts';
import { copySpellings } from '../json/spelling.ts';
import { LIMITS } from '../limits.ts';
import { count } from '../text/words.ts';
import { isError, type Problem } from './problem.ts';
import { firstSyntaxTypo, misreadings, type Typo } from './typos.ts';
import { readScalars } from './yaml-scalars.ts';

/** The keys and indexes that lead to a value. */
export type Place = readonly (string | number)[];

/** A problem before it has a line and a column. */
export interface Complaint {
  at: Place;
  rule: string;
  problem: string;
  fix: string;
  severity?: 'warning';
  /** Point at the key rather than at its value. */
  onKey?: boolean;
  /** The position of the problem, if it is in another file that this value refers to. */
  elsewhere?: Pick<Problem, 'file' | 'line' | 'column'> | undefined;
}

/** A parsed YAML file that knows the position of each value, and collects the problems found in it. */
export class YamlFile {
  readonly name: string;
  readonly problems: Problem[] = [];
  /** Undefined if the text is not YAML. */
  readonly data: unknown;
  readonly #spelled: unknown;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.#text = text;
    this.#document = this.#parse(text);
    if (this.#document && !this.hasErrors) this.#inspect(this.#document);
    try {
      const read = this.#document && !this.hasErrors ? readScalars(this.#document, -1) : undefined;
      this.data = this.hasErrors ? undefined : (read?.plain ?? null);
      this.#spelled = read?.spelled;
    } catch (error) {
      this.#add(0, 'syntax', `${messageOf(error)}.\nMend the YAML.`);
    }
  }

  get hasErrors(): boolean {
    return this.problems.some(isError);
  }

  report({ at, rule, problem, fix, severity, onKey, elsewhere }: Complaint): void {
    const position = elsewhere ?? this.positionOf(at, onKey);
    this.problems.push({ ...position, severity: severity ?? 'error', rule, message: `${problem}\n${fix}` });
  }

  /**
   * Warns of likely typos. Call it for files that a person is editing, and not for a run's snapshot or an imported
   * source.
   */
  warnOfMisreadings(): void {
    if (!this.#document || this.data === undefined) return;
    for (const typo of misreadings(this.#text, this.#document)) this.#addTypo(typo, 'warning');
  }

  positionOf(at: Place, onKey = false): Pick<Problem, 'file' | 'line' | 'column'> {
    const { key, value } = this.#find(at);
    const isBlank = isScalar(value) && value.source === '';
    const node = onKey || isBlank || (isCollection(value) && !value.flow) ? (key ?? value) : (value ?? key);
    return this.#position(node?.range?.[0] ?? 0);
  }

  /** The source text of a scalar, such as `1.10`, which YAML parses as 1.1. */
  typed(at: Place): string | undefined {
    const { value, found } = this.#find(at);
    const scalar = this.#resolve(value);
    return found && isScalar(scalar) ? scalar.source : undefined;
  }

  /** Wraps each scalar of the value at a path in `Spelled`, if its source text differs from its JSON form. */
  withSpelling<T extends Json>(at: Place, value: T): T {
    if (this.#spelled === this.data) return value;
    const typed = at.reduce((inner, part) => (inner as Record<string, unknown> | undefined)?.[part], this.#spelled);
    return copySpellings(value, typed) as T;
  }

  /** The deepest node on the way to a place. */
  #find(at: Place): { key?: Node | undefined; value?: Node | undefined; found: boolean } {
    let key: Node | undefined;
    let value = this.#document?.contents ?? undefined;
    for (const part of at) {
      const parent = this.#resolve(value);
      const pair = isMap(parent) ? this.#pairIn(parent, String(part)) : undefined;
      const child = isSeq(parent) ? parent.items[Number(part)] : pair?.value;
      if (!pair && !isNode(child)) return { key, value, found: false };
      key = pair?.key as Node | undefined;
      value = isNode(child) ? child : undefined;
    }
    return { key, value, found: true };
  }

  /** Finds a key in a map, or else in a map that `<<` merges into it. */
  #pairIn(map: YAMLMap, name: string): Pair | undefined {
    const own = map.items.find(({ key }) => isScalar(key) && String(key.value) === name);
    if (own || this.data === undefined) return own;
    for (const { key, value } of map.items) {
      if (!isScalar(key) || key.source !== '<<') continue;
      const merged = this.#resolve(value as Node);
      for (const source of isSeq(merged) ? merged.items.map((item) => this.#resolve(item as Node)) : [merged]) {
        const pair = isMap(source) ? this.#pairIn(source, name) : undefined;
        if (pair) return pair;
      }
    }
    return undefined;
  }

  #resolve(node: Node | undefined): Node | undefined {
    return isAlias(node) && this.#document ? node.resolve(this.#document) : node;
  }

  #parse(text: string): Document | undefined {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    const tokens: CST.Token[] = [];
    // Parse token by token, so that the depth limit is checked before the composer recurses that far.
    for (const lexeme of new Lexer().lex(text)) {
      tokens.push(...parser.next(lexeme));
      if (parser.stack.length > LIMITS.yamlDepth) {
        this.#add(parser.offset, 'limit', `Values are nested more than ${LIMITS.yamlDepth} deep.\nFlatten them.`);
        return undefined;
      }
    }
    tokens.push(...parser.end());
    const [document, ...others] = new Composer({ merge: true, uniqueKeys: false, logLevel: 'silent' }).compose(tokens);
    const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (second) this.#add(second.range[0], 'syntax', 'A second YAML document starts here.\nKeep one to a file.');
    const typo = document && firstSyntaxTypo(text, document);
    if (typo) this.#addTypo(typo, 'error');
    return document;
  }

  /** Finds repeated keys, and aliases that would expand past the limits, without expanding them. */
  #inspect(document: Document): void {
    const anchors = new Map<string, number>();
    let aliases = 0;
    const sizeOf = (node: unknown): number => {
      if (!isNode(node)) return 0;
      if (isAlias(node)) {
        aliases++;
        const size = anchors.get(node.source);
        const message = `*${node.source} names no anchor that ends before it.\nDefine it first, or quote the text.`;
        if (size === undefined) this.#add(node.range?.[0] ?? 0, 'syntax', message);
        return size ?? 0;
      }
      if (node.anchor) anchors.delete(node.anchor);
      let size = isScalar(node) ? 1 + Math.floor((node.source?.length ?? 0) / 100) : 1;
      if (isSeq(node)) for (const item of node.items) size += sizeOf(item);
      if (isMap(node)) {
        for (const pair of node.items) size += sizeOf(pair.key) + sizeOf(pair.value);
        this.#reportRepeats(node.items.map((pair) => pair.key));
      }
      if (node.anchor) anchors.set(node.anchor, size);
      return size;
    };
    if (sizeOf(document.contents) > LIMITS.yamlValues || aliases > LIMITS.yamlAliases) {
      const limits = `${count(LIMITS.yamlValues, 'value')}, aliases expanded, or ${LIMITS.yamlAliases} aliases`;
      this.#add(0, 'limit', `The file has more than ${limits}.\nUse a loop, or move the data to its own file.`);
    }
  }

  #reportRepeats(keys: unknown[]): void {
    const seen = new Set<unknown>();
    for (const key of keys.filter(isScalar)) {
      const message = `"${key.source}" is given twice.\nRemove one, or start a new list item with "- ".`;
      if (seen.has(key.source)) this.#add(key.range?.[0] ?? 0, 'duplicate-key', message);
      seen.add(key.source);
    }
  }

  #add(offset: number, rule: string, message: string): void {
    this.problems.push({ ...this.#position(offset), severity: 'error', rule, message });
  }

  #addTypo({ offset, rule, problem, fix }: Typo, severity: Problem['severity']): void {
    this.problems.push({ ...this.#position(offset), severity, rule, message: `${problem}\n${fix}` });
  }

  #position(offset: number): Pick<Problem, 'file' | 'line' | 'column'> {
    const { line, col } = this.#lines.linePos(offset);
    return { file: this.name, line: Math.max(line, 1), column: col };
  }
}
