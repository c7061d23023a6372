import * as z from 'zod/mini';
import { FEATURES } from '../../features.ts';
import { COST_ROUTES } from '../routes/costs.ts';
import { DECISION_ROUTES } from '../routes/decisions.ts';
import { DIFF_ROUTES } from '../routes/diff.ts';
import { EVENT_ROUTES } from '../routes/events.ts';
import { EVIDENCE_ROUTES } from '../routes/evidence.ts';
import { FLEET_ROUTES } from '../routes/fleet.ts';
import { MEMORY_ROUTES } from '../routes/memory.ts';
import { METRIC_ROUTES } from '../routes/metrics.ts';
import { REVIEWED_FILE_ROUTES } from '../routes/reviewed-files.ts';
import { RUN_ROUTES } from '../routes/runs.ts';
import { SESSION_ROUTES } from '../routes/session.ts';
import { SIGNAL_ROUTES } from '../routes/signals.ts';
import { describeApi } from './openapi.ts';
import { type Route, route } from './route.ts';

export async function loadRoutes(): Promise<Route[]> {
  const added = await Promise.all(FEATURES.map((feature) => feature.routes?.() ?? []));
  const routes: Route[] = [
    ...FLEET_ROUTES,
    ...RUN_ROUTES,
    ...SIGNAL_ROUTES,
    ...EVIDENCE_ROUTES,
    ...DIFF_ROUTES,
    ...DECISION_ROUTES,
    ...REVIEWED_FILE_ROUTES,
    ...added.flat(),
    ...MEMORY_ROUTES,
    ...COST_ROUTES,
    ...EVENT_ROUTES,
    ...SESSION_ROUTES,
    ...METRIC_ROUTES,
    route({
      id: 'getOpenApi',
      method: 'GET',
      path: '/api/openapi.json',
      summary: 'The OpenAPI description of these routes',
      scopes: ['read', 'trigger'],
      returns: z.object({ openapi: z.string() }),
      handle: async () => describeApi(routes),
    }),
  ];
  return routes;
}
