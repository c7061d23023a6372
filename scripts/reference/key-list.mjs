import { DURATION_PATTERN } from '../../src/core/time/duration.ts';

const TYPE_NAMES = { string: 'text', array: 'list', object: 'map' };
/** A description states a simple default in a last sentence of this form. */
const DEFAULT = / The default is (\[.*\]|\S+)\.$/;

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
    const fallback = DEFAULT.exec(value.description)?.[1].replaceAll('"', '');
    const facts = [typeOf(value), required && 'required', fallback && `default \`${fallback}\``].filter(Boolean);
    const line = `${indent}- \`${name}\` (${facts.join('; ')}): ${asMarkdown(meaningOf(value))}`;
    // A map of one key, such as { secret: NAME }, needs no list when the description spells it out.
    const inner = keysOf(value).filter((key) => !new RegExp(`{ ${key.name}: [A-Z_]+ }`).test(value.description));
    const isNew = inner.some((key) => !this.#described.has(key.identity));
    return isNew ? `${line}\n${this.list(inner, `${indent}  `)}` : line;
  }
}

/** The description, without the type and the default that the entry states before it. */
function meaningOf({ type, description }) {
  const meaning = description.replace(DEFAULT, '');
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
