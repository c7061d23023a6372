import { messageOf } from '../../errors.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { isTask } from '../step-kinds.ts';
import type { TaskStep } from '../workflow.ts';

/** The JSON Schemas under `expect` must themselves be valid. Loads the validator only if there are any. */
export async function schemaRules({ workflow }: Compiled): Promise<Complaint[]> {
  const schemas = [...workflow.all.values()].filter(isTask).flatMap(schemasOf);
  if (schemas.length === 0) return [];
  const { compileSchema } = await import('../../json/json-schema.ts');
  return schemas.flatMap(({ at, schema }) => {
    try {
      compileSchema(schema);
      return [];
    } catch (error) {
      const problem = `This is not a valid JSON Schema: ${messageOf(error).replace(/^(schema is invalid|strict mode): /, '')}.`;
      return [{ at, rule: 'json-schema', problem, fix: 'Write one such as { type: array, minItems: 1 }.' }];
    }
  });
}

function schemasOf({ at, expect }: TaskStep) {
  const files = Object.entries(expect.files).map(([name, { schema }]) => ({
    at: [...at, 'expect', 'files', name, 'schema'],
    schema,
  }));
  return [{ at: [...at, 'expect', 'json'], schema: expect.json }, ...files].flatMap(({ at, schema }) =>
    schema === undefined ? [] : [{ at, schema }],
  );
}
