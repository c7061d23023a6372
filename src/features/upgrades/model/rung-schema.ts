import * as z from 'zod/mini';
import { LIMITS } from '../../../core/limits.ts';
import { toJsonSchema } from '../../../core/workflow/schema/editor-schemas.ts';
import { STEP_SCHEMAS } from '../../../core/workflow/schema/step-schema.ts';
import { duration, flag, optional, required, text } from '../../../core/yaml/fields.ts';
import { VERSION_PATTERN } from './version.ts';

const version = z.string().check(z.regex(VERSION_PATTERN, 'Write numbers with dots between them, such as 1.0.21.'));

const path = text.check(
  z.refine(
    (given) => !given.startsWith('/') && !given.split('/').includes('..'),
    "Give a path inside the workflow's folder, from that folder.",
  ),
  // The paths refused below could never match a file, so an `absent` check with one would always pass.
  z.refine((given) => !given.includes('\\'), 'Write "/" between folders.'),
  z.refine(
    (given) => !/^~\/|^!|\$\{|\$[A-Z_]+(\/|$)/.test(given),
    'Give a path from the workflow\'s folder. Variables, "~" and "!" are not expanded: use a "run" check for those.',
  ),
);

const described = { description: optional(z.string(), 'What the check is for.') };

const check = z.union([
  z.strictObject({ absent: required(path, 'A path or a pattern that must match nothing.'), ...described }),
  z.strictObject({ present: required(path, 'A path or a pattern that must match something.'), ...described }),
  z.strictObject({
    run: required(text.check(z.maxLength(LIMITS.commandBytes)), 'A command that must exit with 0.'),
    timeout: optional(duration, 'How long it may take. The default is 1h.'),
    ...described,
  }),
]);

/** The keys of a file in `upgrades/`, given the schema for one step. */
function rungKeys<S extends z.ZodMiniType>(step: S) {
  return z.strictObject({
    from: required(version, 'The contract version that this upgrade starts from.'),
    to: required(version, 'The contract version that the workflow gets once the checks pass.'),
    description: optional(z.string(), 'What the upgrade changes.'),
    steps: optional(z.array(step), "A list of run and prompt steps. They work in a copy of the workflow's folder."),
    verify: required(
      z.array(check).check(z.minLength(1)),
      'A list of checks that must pass for the upgrade to count: absent, present or run.',
    ),
    include: optional(
      z.array(path),
      'Files to add to the copy that it would leave out: soul.md, knowledge/ or agent instructions.',
    ),
    only: optional(z.array(path), 'If given, the copy holds just these paths.'),
    required: optional(flag, 'The workflow never runs on an older contract.'),
    draft: optional(flag, 'The upgrade is applied only by "countersign upgrade WORKFLOW".'),
  });
}

export const RUNG_SCHEMA = rungKeys(z.unknown());

export type Check = z.output<typeof check>;

export function rungEditorSchema(): unknown {
  const { run, prompt, prompt_file } = STEP_SCHEMAS;
  return toJsonSchema(rungKeys(z.union([run, prompt, prompt_file])), 'Countersign upgrade');
}
