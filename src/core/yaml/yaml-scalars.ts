import { type Document, type Scalar, visit } from 'yaml';
import { Spelled } from '../json/json.ts';
import { scalarFromSource } from '../json/spelling.ts';

/**
 * Returns a document's data twice: `plain` as YAML parses it, and `spelled` with `Spelled` in place of each scalar
 * whose source text would be lost.
 */
export function readScalars(document: Document, maxAliasCount?: number): { plain: unknown; spelled: unknown } {
  const spelled: [Scalar, Spelled][] = [];
  visit(document, {
    Scalar(role, scalar) {
      const { value, source, tag } = scalar;
      const isTyped = typeof value === 'number' || typeof value === 'boolean' || value === null;
      if (!isTyped || source === undefined || tag) return;
      const meant = role === 'key' ? source : scalarFromSource(value, source);
      if (meant instanceof Spelled) spelled.push([scalar, meant]);
      else scalar.value = meant;
    },
  });
  const read = (): unknown => document.toJS(maxAliasCount === undefined ? {} : { maxAliasCount });
  const plain = read();
  if (spelled.length === 0) return { plain, spelled: plain };
  for (const [scalar, meant] of spelled) scalar.value = meant;
  const marked = read();
  for (const [scalar, { value }] of spelled) scalar.value = value;
  return { plain, spelled: marked };
}

/** With this among its `customTags`, `stringify` writes a value such as `1.10` as it was typed. */
export const SPELLED_TAG = {
  tag: '!spelled',
  default: true,
  identify: (value: unknown) => value instanceof Spelled,
  resolve: (text: string) => text,
  stringify: ({ value }: { value: unknown }) => (value as Spelled).text,
};
