import { Ajv, type AnySchema, type ErrorObject, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { isObject, type Json } from './json.ts';

const MAX_FAULTS = 5;

// Unknown keywords are refused, because a misspelt one would be a check that cannot fail. A schema may leave out
// `type`.
const OPTIONS: Options = {
  allErrors: true,
  strictTypes: false,
  strictTuples: false,
  addUsedSchema: false,
  formats: fullFormats,
  logger: false,
};

/** Lists the first few ways in which a value breaks the schema. The list is empty if the value is valid. */
type Check = (value: Json) => string[];

const checks = new Map<string, Check>();
const validators: { current?: Ajv; draft7?: Ajv } = {};

/** Reads draft 2020-12, or draft 7 if `$schema` says so. Throws if the schema is not valid. */
export function compileSchema(schema: Json): Check {
  const key = JSON.stringify(schema);
  const known = checks.get(key);
  if (known) return known;
  const validate = validatorFor(schema).compile(schema as AnySchema);
  const check: Check = (value) => (validate(value) ? [] : (validate.errors ?? []).slice(0, MAX_FAULTS).map(describe));
  checks.set(key, check);
  return check;
}

function validatorFor(schema: Json): Ajv {
  const draft = isObject(schema) && String(schema.$schema).includes('draft-07') ? 'draft7' : 'current';
  validators[draft] ??= draft === 'draft7' ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
  return validators[draft];
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : ` (${JSON.stringify(detail)})`}`;
}
