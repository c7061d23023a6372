import type { ApiFields } from '../../feature.ts';
import { FEATURES } from '../../features.ts';

/** The schemas of the fields that features add to a shared view, to spread into that view's own schema. */
export function addedFields(view: keyof ApiFields): object {
  return Object.assign({}, ...FEATURES.map((feature) => feature.apiFields?.()[view]));
}
