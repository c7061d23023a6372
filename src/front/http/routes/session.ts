import * as z from 'zod/mini';
import { SCOPES } from '../../../core/access/access.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { required } from '../../../core/yaml/fields.ts';
import { packageVersion } from '../../../host/package.ts';
import { route } from '../api/route.ts';
import { string, time } from '../api/schemas.ts';

export const SESSION_ROUTES = [
  route({
    id: 'getSession',
    method: 'GET',
    path: '/api/session',
    summary: 'Who the caller is, and details of the server',
    scopes: ['read', 'trigger'],
    returns: z.object({
      name: string,
      scope: z.enum(SCOPES),
      channel: z.enum(['web', 'api']),
      project: string,
      version: string,
      now: required(time, "The server's time, which is the one that a countdown goes by."),
    }),
    handle: async ({ app, credential: { token, channel } }) => ({
      name: token.name,
      scope: token.scope,
      channel,
      project: app.project.root,
      version: packageVersion(),
      now: isoTime(app.clock.now()),
    }),
  }),
  route({
    id: 'signOut',
    method: 'POST',
    path: '/api/session/sign-out',
    summary: "End this browser's session, so that no copy of its cookie works",
    scopes: ['read'],
    returns: z.object({}),
    async handle({ c, site, credential, by }) {
      await site.auth.signOut(c, credential, by);
      return {};
    },
  }),
];
