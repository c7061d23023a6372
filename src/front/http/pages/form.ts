import { html } from 'hono/html';
import type { Presentation } from '../../../app/decisions/present.ts';
import type { FieldView } from '../../../app/views/decision-view.ts';
import type { Reply } from '../../../core/decisions/answer-rules.ts';
import { describeValue } from '../../../core/decisions/form/choices.ts';
import type { Json } from '../../../core/json/json.ts';
import { textOf } from '../../../core/json/spelling.ts';
import { reveal } from '../../../core/text/reveal.ts';
import type { Html } from './page.ts';

const EMPTY = new URLSearchParams();

function controlName({ name }: FieldView): string {
  return `input.${name}`;
}

/** Reads the form that `controls` renders. A box that is left blank gives no value, unless blank text is a value for it. */
export function replyIn(form: URLSearchParams, fields: FieldView[]): Reply {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n');
  const typed = fields.flatMap((field): [string, string[]][] => {
    const texts = form.getAll(controlName(field)).map(plain);
    if (field.choices && field.type === 'array') return [[field.name, texts]];
    const takesBlank = field.type === 'string' && (!field.required || field.choices !== null);
    return texts.some((text) => takesBlank || text.trim()) ? [[field.name, texts]] : [];
  });
  return {
    option: form.get('option') ?? '',
    note: plain(form.get('note') ?? ''),
    typed: Object.fromEntries(typed),
    text: form.get('text') ?? undefined,
  };
}

/** The controls for a decision's draft, its inputs and the note. `sent` is a refused form, whose values are put back. */
export function controls({ fields, draft, answers }: Presentation, sent: URLSearchParams | undefined): Html {
  const text = draft && (sent?.get('text') ?? draft.corrected ?? draft.original);
  const isOpen =
    draft !== null && sent !== undefined && text?.replaceAll('\r', '') !== draft.original.replaceAll('\r', '');
  // The line break after each <textarea> tag is dropped by the browser, which would otherwise drop the text's own.
  return html`${
    draft &&
    (answers.length === 0 || isOpen) &&
    html`<details class="correction" ${isOpen && 'open'}><summary class="label">Correct ${reveal(draft.name)}</summary>
  <textarea name="text" rows="12" aria-label="Your version">
${text}</textarea></details>`
  }
  ${fields.map((field) => control(field, sent))}
  <label class="label" for="note">Note <span class="quiet">kept with your answer</span></label>
  <textarea id="note" name="note" rows="2">\n${(sent ?? EMPTY).get('note')}</textarea>`;
}

function control(field: FieldView, sent: URLSearchParams | undefined): Html {
  const { type, value, description, required } = field;
  const name = controlName(field);
  const isSeveral = field.choices !== null && type === 'array';
  const initial = value === null ? [] : isSeveral ? (value as Json[]) : [value];
  const texts = sent ? sent.getAll(name) : initial.map(textOf);
  const about = [description, required && !isSeveral && 'required'].filter(Boolean).join(' · ');
  const label = html`${field.name} <span class="quiet">${reveal(about)}</span>`;
  const choices = field.choices ?? (type === 'boolean' ? [true, false] : undefined);
  if (choices) {
    const boxes = choices.map(
      (choice) =>
        html`<label class="choice"><input type="${isSeveral ? 'checkbox' : 'radio'}" name="${name}" value="${textOf(choice)}" ${texts.includes(textOf(choice)) && 'checked'}> ${reveal(describeValue(choice))}</label>`,
    );
    return html`<fieldset><legend class="label">${label}</legend>${boxes}</fieldset>`;
  }
  return html`<label class="label" for="${name}">${label}</label>
  ${
    type === 'number'
      ? html`<input id="${name}" name="${name}" value="${texts[0]}" autocomplete="off">`
      : html`<textarea id="${name}" name="${name}" rows="2">\n${texts[0]}</textarea>`
  }`;
}
