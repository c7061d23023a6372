import * as z from 'zod/mini';
import { rungKeys } from '../../../features/upgrades/model/rung-schema.ts';
import { VERSION_PATTERN } from '../../../features/upgrades/model/version.ts';
import { SETTINGS_SCHEMA } from '../../settings/settings.ts';
import { required } from '../../yaml/fields.ts';
import { ANCHOR_KEY } from '../../yaml/shape.ts';
import { groupKeys, STEP_SCHEMAS } from './step-schema.ts';
import { workflowKeys } from './workflow-schema.ts';

/** JSON Schemas for our YAML files, by file name, from the same schemas that `validate` uses. */
export function editorSchemas(): Record<string, unknown> {
  const { steps: _group, ...leaves } = STEP_SCHEMAS;
  const step: z.ZodMiniType = z.lazy(() => z.union([...Object.values(leaves), group]));
  const group = z.strictObject({ steps: required(z.array(step), 'A list of the steps in the group.'), ...groupKeys });
  return {
    'workflow.schema.json': toJsonSchema(workflowKeys(step), 'Countersign workflow'),
    'upgrade.schema.json': toJsonSchema(
      rungKeys(z.union([leaves.run, leaves.prompt, leaves.prompt_file])),
      'Countersign upgrade',
    ),
    'countersign.schema.json': toJsonSchema(SETTINGS_SCHEMA, 'Countersign settings'),
  };
}

function toJsonSchema(schema: z.ZodMiniType, title: string): unknown {
  const override = ({ jsonSchema, path }: { jsonSchema: Record<string, unknown>; path: unknown[] }): void => {
    // Where text is wanted, `true` and `1.10` are read as typed, so an editor should not mark them.
    const isFreeText =
      jsonSchema.type === 'string' &&
      !jsonSchema.enum &&
      (!jsonSchema.pattern || jsonSchema.pattern === VERSION_PATTERN.source);
    if (isFreeText && path.at(-1) !== 'propertyNames') jsonSchema.type = ['string', 'number', 'boolean'];
  };
  const patternProperties = { [ANCHOR_KEY.source]: { description: 'A place for YAML anchors.' } };
  return { title, ...z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override }), patternProperties };
}
