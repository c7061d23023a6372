import * as z from 'zod/mini';
import { describeApi } from './openapi.ts';
import { type Route, route } from './route.ts';
import { DECISION_ROUTES } from './routes/decisions.ts';
import { EVENT_ROUTES } from './routes/events.ts';
import { EVIDENCE_ROUTES } from './routes/evidence.ts';
import { FINDING_ROUTES } from './routes/findings.ts';
import { FLEET_ROUTES } from './routes/fleet.ts';
import { MEMORY_ROUTES } from './routes/memory.ts';
import { METRIC_ROUTES } from './routes/metrics.ts';
import { REPAIR_ROUTES } from './routes/repairs.ts';
import { RUN_ROUTES } from './routes/runs.ts';
import { SCHEDULE_ROUTES } from './routes/schedules.ts';
import { SESSION_ROUTES } from './routes/session.ts';
import { TREND_ROUTES } from './routes/trends.ts';
import { UPGRADE_ROUTES } from './routes/upgrades.ts';

export const ROUTES: Route[] = [
  ...FLEET_ROUTES,
  ...RUN_ROUTES,
  ...EVIDENCE_ROUTES,
  ...DECISION_ROUTES,
  ...FINDING_ROUTES,
  ...UPGRADE_ROUTES,
  ...SCHEDULE_ROUTES,
  ...MEMORY_ROUTES,
  ...REPAIR_ROUTES,
  ...TREND_ROUTES,
  ...EVENT_ROUTES,
  ...SESSION_ROUTES,
  ...METRIC_ROUTES,
  route({
    id: 'getOpenApi',
    method: 'GET',
    path: '/api/openapi.json',
    summary: 'This document',
    scopes: ['read', 'trigger'],
    returns: z.object({ openapi: z.string() }),
    handle: async () => describeApi(ROUTES),
  }),
];
