import { resolve } from 'node:path';
import { init as initProject } from '../../../app/init/init.ts';
import type { Command } from '../command.ts';
import { lines, oneLine, paragraphs } from '../render/text.ts';

export const init: Command = {
  usage: 'init [folder]',
  summary: 'Start a project, with a first workflow, its test and schemas for your editor',
  examples: ['init', 'init my-workflows'],
  async run(session, [folder]) {
    const { style } = session;
    const result = await initProject(resolve(session.cwd, folder ?? '.'));
    if (folder) session.moveTo(result.project);
    const text = (): string =>
      paragraphs(
        lines(
          ...result.created.map((path) => `${style.mark('ok')} wrote ${path}`),
          ...result.kept.map((path) => `${style.mark('skipped')} kept  ${path}`),
        ),
        lines(
          ...result.agents.map(
            ({ name, title, needs }) =>
              `Found ${title}, which is the agent "${name}".${needs ? ` It needs its adapter: npm install -g ${needs}` : ''}`,
          ),
        ),
        `The project is ${oneLine(result.project)}.`,
        result.created.includes('workflows/hello/workflow.yaml') &&
          `${style.dim('Try it:')} ${session.command('run', 'hello')}\n${style.dim('Test it:')} ${session.command('test')}`,
      );
    return { json: result, text };
  },
};
