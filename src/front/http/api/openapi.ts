import * as z from 'zod/mini';
import { mapValues } from '../../../core/json/json.ts';
import { packageVersion } from '../../../host/package.ts';
import { KEY_HEADER, takesKey } from './idempotency.ts';
import { type Route, scopesOf } from './route.ts';
import { NAMED } from './schemas.ts';

const PATH_PARAMETER = /:(\w+)(\{[^}]*\})?/g;

type JsonSchema = { description?: string | undefined; [key: string]: unknown };

/** Builds the OpenAPI document from the same routes and schemas that serve requests. */
export function describeApi(routes: Route[]): { openapi: string; [key: string]: unknown } {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(PATH_PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeRoute(route) };
  }
  const { schemas } = z.toJSONSchema(NAMED, { io: 'input', uri: referenceTo });
  return {
    openapi: '3.1.0',
    info: {
      title: 'Countersign',
      version: packageVersion(),
      description: 'The operations of the command line. A reply may have more fields than are listed here.',
    },
    security: [{ token: [] }],
    paths,
    components: {
      schemas: mapValues(schemas, ({ $schema: _, $id: __, ...schema }) => schema),
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From "countersign token create".' } },
    },
  };
}

function describeRoute(route: Route): object {
  const { id, path, summary, description, query, body, returns, statuses = { 200: 'Done' } } = route;
  const headers = { ...(takesKey(route) && KEY_HEADER), ...route.headers };
  const text = { type: 'string' };
  const { properties = {}, required = [] } = (query ? jsonSchema(query) : {}) as {
    properties?: Record<string, JsonSchema>;
    required?: string[];
  };
  const content =
    typeof returns === 'string'
      ? { [returns]: { schema: text } }
      : { 'application/json': { schema: jsonSchema(returns) } };
  return {
    operationId: id,
    summary,
    description: [description, `Scopes: ${scopesOf(route).join(', ')}.`].filter(Boolean).join('\n\n'),
    parameters: [
      ...[...path.matchAll(PATH_PARAMETER)].map(([, name]) => ({ name, in: 'path', required: true, schema: text })),
      ...Object.entries(properties).map(([name, { description, ...schema }]) => ({
        name,
        in: 'query',
        required: required.includes(name),
        description,
        schema,
      })),
      ...Object.entries(headers).map(([name, description]) => ({ name, in: 'header', description, schema: text })),
    ],
    requestBody: body && { content: { 'application/json': { schema: jsonSchema(body) } } },
    responses: {
      ...mapValues(statuses, (description) => ({ description, content })),
      default: { description: 'Refused', content: { 'application/json': { schema: { $ref: referenceTo('Error') } } } },
    },
  };
}

function jsonSchema(schema: z.core.$ZodType): JsonSchema {
  const name = NAMED.get(schema)?.id;
  if (name) return { $ref: referenceTo(name) };
  if (schema instanceof z.ZodMiniArray) return { type: 'array', items: jsonSchema(schema.def.element) };
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input' });
  return converted;
}

function referenceTo(name: string): string {
  return `#/components/schemas/${name}`;
}
