import { render } from '../../../../core/expression/template.ts';
import { fill } from '../../../../core/text/fill.ts';
import { markingUntrusted, readsUntrusted } from '../../../../core/workflow/untrusted.ts';
import type { PromptPart } from '../../kind.ts';
import { grantedPaths } from '../../writes.ts';
import expectations from '../templates/expectations.md?raw';
import output from '../templates/output.md?raw';
import untrusted from '../templates/untrusted.md?raw';
import writes from '../templates/writes.md?raw';

/** The step's own prompt, with its values filled in, and those from outside the project marked. */
export const stepPrompt: PromptPart = ({ run: { state, snapshot }, visit: { step }, context }) => {
  const marking = markingUntrusted(context, (references) =>
    readsUntrusted(
      { workflow: state.workflow, inputs: state.created.untrusted, snapshot },
      { list: step.list, references },
    ),
  );
  const text = render(step.prompt, marking);
  // An event's text may also reach the agent through a file, which cannot be marked.
  return marking.hasMarked() || state.created.untrusted?.length ? `${text.trimEnd()}\n\n${untrusted.trim()}` : text;
};

export const outputFolder: PromptPart = ({ folder }) => fill(output, { folder: folder.outputDir });

export const writablePaths: PromptPart = (turn) => {
  const paths = grantedPaths(turn).map(({ path }) => `- ${path}`);
  return paths.length > 0 ? fill(writes, { paths: paths.join('\n') }) : undefined;
};

/** What `expect` will check. */
export const expectedChecks: PromptPart = ({ visit }) => {
  const { files, json, checks } = visit.step.expect;
  const lines = [
    ...Object.entries(files).map(
      ([name, { schema }]) =>
        `${name} is in your output folder${schema ? `, and fits this JSON Schema: ${JSON.stringify(schema)}` : ''}`,
    ),
    ...(json === undefined ? [] : [`your reply is JSON that fits this JSON Schema: ${JSON.stringify(json)}`]),
    ...checks.map(({ source }) => `this CEL condition is true, where \`self\` is this step: ${source}`),
  ];
  return lines.length > 0 ? fill(expectations, { checks: lines.map((line) => `- ${line}`).join('\n') }) : undefined;
};
