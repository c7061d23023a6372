import type { Presentation } from '../../app/decisions/present.ts';
import type { FieldView } from '../../app/views/decision-view.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import type { Json } from '../../core/json/json.ts';
import { textOf } from '../../core/json/spelling.ts';

const TEXT_KEY = 'corrected_text';

type Property = { title: string; description: string } & (
  | { type: 'string'; enum?: string[]; default?: string }
  | { type: 'number'; default?: number }
  | { type: 'boolean'; default?: boolean }
  | { type: 'array'; items: { type: 'string'; enum: string[] }; default?: string[] }
);

/** An input keeps its own name in the form, unless one of the form's fixed fields has that name. */
function keyOf({ name }: FieldView): string {
  return ['option', 'note', TEXT_KEY].includes(name) ? `input.${name}` : name;
}

/**
 * The properties of an elicitation for a decision's inputs and its draft. None is required, because a rejection needs
 * no values. `earlier` is a refused reply, whose values are put back.
 */
export function formFields(
  { fields, draft, answers }: Presentation,
  earlier: Reply | undefined,
): Record<string, Property> {
  const properties = Object.fromEntries(
    fields.map((field) => [keyOf(field), propertyOf(field, earlier?.typed?.[field.name])]),
  );
  if (!draft || answers.length > 0) return properties;
  const description = 'To correct it, give the whole of your version. Leave this empty to answer for it as it is.';
  return {
    ...properties,
    [TEXT_KEY]: {
      type: 'string',
      title: `Your version of ${draft.name}`,
      description,
      ...(earlier?.text && { default: earlier.text }),
    },
  };
}

function propertyOf(
  { name, type, description, required, choices, value }: FieldView,
  typed: string[] | undefined,
): Property {
  const about = { title: name, description: [description, required && 'Needed to approve.'].filter(Boolean).join(' ') };
  const offered = choices?.map(textOf);
  if (offered && type === 'array') {
    const picked = (typed ?? (value as Json[] | null)?.map(textOf))?.filter((text) => offered.includes(text));
    return { ...about, type, items: { type: 'string', enum: offered }, ...(picked && { default: picked }) };
  }
  const text = typed?.[0] ?? (value === null ? undefined : textOf(value));
  if (offered)
    return {
      ...about,
      type: 'string',
      enum: offered,
      ...(text !== undefined && offered.includes(text) && { default: text }),
    };
  if (type === 'boolean') return { ...about, type, ...(text !== undefined && { default: text === 'true' }) };
  if (type === 'number') return { ...about, type, ...(Number.isFinite(Number(text)) && { default: Number(text) }) };
  return { ...about, type: 'string', ...(text !== undefined && { default: text }) };
}

export function readFormFields(
  { fields }: Presentation,
  content: Record<string, unknown>,
): Pick<Reply, 'typed' | 'text'> {
  const typed = fields.flatMap((field): [string, string[]][] => {
    const given = Object.hasOwn(content, keyOf(field)) ? (content[keyOf(field)] as Json) : null;
    if (given === null || (given === '' && (field.required || field.type !== 'string'))) return [];
    return [[field.name, Array.isArray(given) && field.choices ? given.map(textOf) : [textOf(given)]]];
  });
  const text = content[TEXT_KEY];
  return { typed: Object.fromEntries(typed), text: typeof text === 'string' && text ? text : undefined };
}
