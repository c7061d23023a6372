import { Document, isMap, isScalar, isSeq, type Node, type Pair, visit, type YAMLMap, type YAMLSeq } from 'yaml';

const MAX_FLOW_LENGTH = 90;
const FLOW_LISTS = ['instructions', 'reviews', 'required', 'sets', 'checks', 'enum', 'type'];

/** Lays a workflow out as a person would: short values on one line, and space between sections and steps. */
export function writeYaml(workflow: object, heading: string[], comments: ReadonlyMap<string, string>): string {
  const document = new Document(workflow, { aliasDuplicateObjects: false });
  document.commentBefore = comment(heading.join('\n'));
  visit(document, {
    Pair(_, { key, value }, path) {
      const name = isScalar(key) ? String(key.value) : '';
      if (!isMap(value) && !isSeq(value)) return;
      const parent = path.at(-2) as Pair<Node> | undefined;
      const isField = isScalar(parent?.key) && parent.key.value === 'properties';
      const isShort = JSON.stringify(value).length <= MAX_FLOW_LENGTH;
      const isInline = isSeq(value)
        ? FLOW_LISTS.includes(name)
        : isField || ['then', 'set', 'auto_advance'].includes(name);
      if (isInline && isShort) value.flow = true;
      if (name === 'steps' && isSeq(value)) space(value);
    },
  });
  const top = document.contents as YAMLMap<Node, Node>;
  for (const { key } of top.items.slice(1)) key.spaceBefore = true;
  for (const { key } of (top.get('vars') as YAMLMap<Node, Node>).items) {
    const text = isScalar(key) && comments.get(String(key.value));
    if (text) key.commentBefore = comment(text);
  }
  return document.toString({ lineWidth: 0 });
}

function space({ items }: YAMLSeq): void {
  for (const item of items.slice(1)) if (isMap(item) && !item.has('goto')) item.spaceBefore = true;
}

function comment(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ').replace(/^/gm, ' ');
}
