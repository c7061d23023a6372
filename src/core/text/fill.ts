/** Fills the `{{name}}` slots of a prompt template. Slots inside the inserted values are not filled. */
export function fill(template: string, values: Record<string, string> = {}): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`The prompt has no value for {{${name}}}.`);
    return value;
  });
}

/** Wraps untrusted text in a Markdown code fence that is too long for the text to close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}
