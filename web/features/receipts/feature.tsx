import type { ConsoleFeature } from '../slots.ts';
import { ReceiptCard } from './receipt-card.tsx';

export const receipts: ConsoleFeature = {
  run: { Tile: ReceiptCard },
};
