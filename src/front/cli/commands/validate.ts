import { count } from '../../../core/text/words.ts';
import { isError } from '../../../core/yaml/problem.ts';
import { validateAll } from '../../../host/project/validation/validate.ts';
import { type Command, EXIT } from '../command.ts';
import { renderProblems } from '../render/problems.ts';
import { paragraphs } from '../render/text.ts';

export const validate: Command = {
  usage: 'validate [workflow]',
  summary: 'Check the settings, the workflows, their tests and the upgrades, and run nothing',
  examples: ['validate', 'validate digest'],
  async run(session, [workflow]) {
    const { style } = session;
    const { problems, loader } = await validateAll(session.project, session.cwd, workflow);
    const errors = problems.filter(isError).length;
    const verdict =
      problems.length > 0
        ? `${style.mark(errors > 0 ? 'error' : 'warning')} ${count(errors, 'error')}, ${count(problems.length - errors, 'warning')}`
        : `${style.mark('ok')} No problems in ${count(loader.definitions.size, 'workflow')}.`;
    return {
      json: problems,
      text: () => paragraphs(renderProblems(problems, style), verdict),
      exit: errors > 0 ? EXIT.usage : EXIT.done,
    };
  },
};
