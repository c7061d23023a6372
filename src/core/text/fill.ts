/** Fills the `{{name}}` slots of a prompt file. What is put in is not read again. */
export function fill(template: string, values: Record<string, string> = {}): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`The prompt has no value for {{${name}}}.`);
    return value;
  });
}

/** Sets someone else's text apart in a prompt, in a fence that the text cannot close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}
