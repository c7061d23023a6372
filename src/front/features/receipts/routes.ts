import * as z from 'zod/mini';
import { lookUp } from '../../../app/lists/lists.ts';
import { envelopeSchema, projectKey, receipt } from '../../../features/receipts/index.ts';
import { route } from '../../http/api/route.ts';
import { maybe, string } from '../../http/api/schemas.ts';
import { verifyRequest, verifyRequested } from './verify-request.ts';

export const RECEIPT_ROUTES = [
  route({
    id: 'getReceipt',
    method: 'GET',
    path: '/api/runs/:run/receipt',
    summary: "A run's receipt: an in-toto statement in a DSSE envelope",
    returns: envelopeSchema,
    handle: async ({ app, param }) => receipt(app, (await lookUp(app, param('run'), 'run')).id),
  }),
  route({
    id: 'getKey',
    method: 'GET',
    path: '/api/key',
    summary: "The project's public key, which verifies its receipts",
    returns: z.object({ keyid: string, algorithm: string, public_key: string }),
    handle: async ({ app }) => projectKey(app.project),
  }),
  route({
    id: 'verifyReceipt',
    method: 'POST',
    path: '/api/verify',
    summary: 'Check a receipt, and that files or commits with these digests were approved',
    description: 'A receipt that fails also gets 200, with `ok` false and the reason.',
    scopes: ['read'],
    body: verifyRequest,
    returns: z.object({ ok: z.boolean(), code: maybe, reason: maybe }),
    handle: ({ app, body }) => verifyRequested(app.project, body),
  }),
];
