import { path, post } from '../../api/client.ts';
import type { ConsoleFeature } from '../slots.ts';
import { sign } from './ceremony.ts';
import { PasskeysPage } from './passkeys-page.tsx';
import { ReceiptCard } from './receipt-card.tsx';
import { SigningNotice } from './signing-notice.tsx';

export const receipts: ConsoleFeature = {
  routes: [{ path: '/passkeys', render: () => <PasskeysPage /> }],
  signing: {
    Notice: SigningNotice,
    sign: async (decision, answer) => sign(await post(path`/api/decisions/${decision}/challenge`, answer)),
  },
  run: { Tile: ReceiptCard },
};
