import * as z from 'zod/mini';
import type { SettingsSection } from '../../settings/settings.ts';
import { settingsSchema } from '../../settings/settings.ts';
import { required } from '../../yaml/fields.ts';
import { ANCHOR_KEY } from '../../yaml/shape.ts';
import { groupKeys, STEP_SCHEMAS } from './step-schema.ts';
import { workflowKeys } from './workflow-schema.ts';

/** JSON Schemas for the workflow and settings files, by file name, from the same schemas that `validate` uses. */
export function editorSchemas(addedKeys: z.core.$ZodShape, sections: SettingsSection[]): Record<string, unknown> {
  const { steps: _group, ...leaves } = STEP_SCHEMAS;
  const step: z.ZodMiniType = z.lazy(() => z.union([...Object.values(leaves), group]));
  const group = z.strictObject({ steps: required(z.array(step), 'A list of the steps in the group.'), ...groupKeys });
  return {
    'workflow.schema.json': toJsonSchema(workflowKeys(step, addedKeys), 'Countersign workflow'),
    'countersign.schema.json': toJsonSchema(settingsSchema(sections), 'Countersign settings'),
  };
}

export function toJsonSchema(schema: z.ZodMiniType, title: string): unknown {
  const override = ({ jsonSchema, path }: { jsonSchema: Record<string, unknown>; path: unknown[] }): void => {
    // Where a string is expected, `true` and `1.10` are read as text, so an editor should not mark them as errors.
    const { type, enum: choices, pattern } = jsonSchema;
    const isFreeText = type === 'string' && !choices && (!pattern || new RegExp(String(pattern)).test('1.10'));
    if (isFreeText && path.at(-1) !== 'propertyNames') jsonSchema.type = ['string', 'number', 'boolean'];
  };
  const patternProperties = { [ANCHOR_KEY.source]: { description: 'A place for YAML anchors.' } };
  return { title, ...z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override }), patternProperties };
}
