import * as z from 'zod/mini';
import { required } from '../../../core/yaml/fields.ts';
import { notices } from '../../../features/notify/index.ts';
import { route } from '../../http/api/route.ts';
import { maybe, maybeTime, string, time } from '../../http/api/schemas.ts';

export const NOTICE_ROUTES = [
  route({
    id: 'listNoticeTargets',
    method: 'GET',
    path: '/api/notices',
    summary: 'Each notice target, with its undelivered notices',
    returns: z.array(
      z.object({
        name: string,
        kind: string,
        failures: required(z.int(), 'How many tries in a row have failed.'),
        error: maybe,
        retry_at: maybeTime,
        waiting: z.array(z.object({ id: string, type: string, title: string, raised_at: time })),
      }),
    ),
    handle: ({ app }) => notices(app),
  }),
];
