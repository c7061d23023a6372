import { DURATION_PATTERN } from '../../src/core/time/duration.ts';

const TYPE_NAMES = { string: 'text', array: 'list', object: 'map' };
/** A description states a simple default in a last sentence of this form. */
const DEFAULT = / The default is (\[.*\]|\S+)\.$/;
/** Many descriptions repeat these two phrases, which the page's introduction explains once. */
const TEMPLATE = / (May|(Text|Values|Each) may) contain \$\{\{ \}\}\./;
const RELATIVE_PATH = /,? from the workflow's folder(?=\.)/;
/** A description may end by naming its map's keys, as in ": { tokens, usd }." */
const KEY_NAMES = /: \{ \w+(, \w+)+ \}\.$/;

/** The alternatives that a JSON Schema allows. */
export function variantsOf(schema) {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];
}

/** The keys of a map, or of the maps that a list or a map by name holds. */
export function keysOf(schema) {
  const variants = variantsOf(schema);
  const keys = variants.flatMap(({ properties = {}, required = [], items, additionalProperties }) => [
    ...Object.entries(properties).map(([name, value]) => ({
      name,
      value,
      // If there are several kinds of map, the key that one of them requires is not needed by the others.
      required: required.includes(name) && variants.filter((variant) => variant.properties).length === 1,
      identity: JSON.stringify([name, value]),
    })),
    ...[items, additionalProperties].filter(Boolean).flatMap(keysOf),
  ]);
  return keys.filter((key, index) => keys.findIndex(({ identity }) => identity === key.identity) === index);
}

/** Writes nested Markdown lists of keys. A key that an earlier list has described is only named. */
export class KeyLists {
  #described = new Set();

  list(keys, indent = '') {
    const repeated = [];
    const lines = [];
    for (const key of keys) {
      if (this.#described.has(key.identity)) repeated.push(key);
      else lines.push(this.#entry(key, indent));
    }
    if (repeated.length > 0)
      lines.push(`${indent}- As above: ${repeated.map(({ name }) => `\`${name}\``).join(', ')}.`);
    return lines.join('\n');
  }

  #entry({ name, value, required, identity }, indent) {
    if (!value.description) throw new Error(`The key "${name}" needs a description in its schema.`);
    this.#described.add(identity);
    // A map of one key, such as { secret: NAME }, needs no list when the description spells it out.
    const inner = keysOf(value).filter((key) => !new RegExp(`{ ${key.name}: [A-Z_]+ }`).test(value.description));
    const isNew = inner.some((key) => !this.#described.has(key.identity));
    const meaning = isNew ? meaningOf(value).replace(KEY_NAMES, '.') : meaningOf(value);
    const line = `${indent}- \`${name}\`${factsOf(value, required)}: ${asMarkdown(meaning)}`;
    return isNew ? `${line}\n${this.list(inner, `${indent}  `)}` : line;
  }
}

function factsOf(value, required) {
  const type = typeOf(value);
  const fallback = DEFAULT.exec(value.description)?.[1].replaceAll('"', '');
  const facts = [
    type !== 'text' && type,
    TEMPLATE.test(value.description) && 'template',
    required && 'required',
    fallback && `default \`${fallback}\``,
  ].filter(Boolean);
  return facts.length > 0 ? ` (${facts.join('; ')})` : '';
}

/** The description, without what the entry's facts or the page's introduction already say. */
function meaningOf({ type, description }) {
  const meaning = description.replace(DEFAULT, '').replace(TEMPLATE, '').replace(RELATIVE_PATH, '');
  return type === 'array' ? meaning.replace(/^A list of (\w)/, (_, letter) => letter.toUpperCase()) : meaning;
}

function typeOf(schema) {
  const names = variantsOf(schema).flatMap(({ type, pattern, enum: choices, const: only }) => {
    if (choices || only) return (choices ?? [only]).map((choice) => `\`${choice}\``);
    if (pattern === DURATION_PATTERN.source) return 'duration';
    const [first = 'any'] = [type].flat();
    return TYPE_NAMES[first] ?? first;
  });
  return [...new Set(names)].join(', ');
}

/** Descriptions are plain text, so the pieces of YAML in them are marked as code here. */
function asMarkdown(description) {
  return description.replace(/`[^`]+`|\$\{\{ \}\}|\[?\{ .*? \}(?: \}\])?|\$[A-Z_]+/g, (code) =>
    code.startsWith('`') ? code : `\`${code}\``,
  );
}
