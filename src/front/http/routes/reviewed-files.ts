import * as z from 'zod/mini';
import { openReviewed } from '../../../app/review/open-reviewed.ts';
import { optional } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { side } from '../api/schemas.ts';
import { FILE_STATUSES, RANGE_HEADER, sendFile } from '../responses/send-file.ts';
import { decisionOf } from './decisions.ts';
import { download } from './evidence.ts';

const FILE = {
  method: 'GET',
  query: z.strictObject({
    change: optional(z.int(), 'Only the diff of the file at this index in `changes`.'),
    side: optional(side, 'With `change`, that version of the file in place of its diff.'),
    download,
  }),
  headers: RANGE_HEADER,
  returns: '*/*',
  statuses: FILE_STATUSES,
} as const;

export const REVIEWED_FILE_ROUTES = [
  route({
    ...FILE,
    id: 'getReviewedFile',
    path: '/api/decisions/:decision/content/:item/files/:file',
    summary: 'The whole of a file under review, by its indexes in `content` and in `files`',
    async handle(call) {
      const { c, app, param, query } = call;
      const address = { ...query, item: Number(param('item')), source: { file: Number(param('file')) } };
      return sendFile(c, await openReviewed(app, await decisionOf(call), address), query.download);
    },
  }),
  route({
    ...FILE,
    id: 'getChangeSince',
    path: '/api/decisions/:decision/content/:item/since/:earlier',
    summary: 'How one file has changed since an earlier decision of the same gate',
    async handle(call) {
      const { c, app, param, query } = call;
      const address = { ...query, item: Number(param('item')), source: { since: param('earlier') } };
      return sendFile(c, await openReviewed(app, await decisionOf(call), address), query.download);
    },
  }),
];
