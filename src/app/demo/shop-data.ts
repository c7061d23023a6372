import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isoTime } from '../../core/time/clock.ts';

export const DAY_MS = 86_400_000;
const DAYS_IN_EXPORT = 7;

/** Made up. `perDay` is what the shop usually sells, and `left` what is on the shelf after its busiest day. */
const PRODUCTS = [
  { sku: 'D-101', name: 'Whole milk', supplier: 'dairy', caseSize: 12, casePrice: '13.20', perDay: 14, left: 31 },
  { sku: 'D-102', name: 'Butter', supplier: 'dairy', caseSize: 20, casePrice: '38.00', perDay: 6, left: 44 },
  { sku: 'D-103', name: 'Plain yoghurt', supplier: 'dairy', caseSize: 8, casePrice: '7.60', perDay: 6, left: 9 },
  { sku: 'G-201', name: 'Coffee beans', supplier: 'grocer', caseSize: 6, casePrice: '41.40', perDay: 4, left: 11 },
  { sku: 'G-202', name: 'Rolled oats', supplier: 'grocer', caseSize: 10, casePrice: '14.50', perDay: 4, left: 52 },
  { sku: 'G-203', name: 'Olive oil', supplier: 'grocer', caseSize: 6, casePrice: '47.70', perDay: 3, left: 4 },
  { sku: 'G-204', name: 'Tinned tomatoes', supplier: 'grocer', caseSize: 24, casePrice: '15.60', perDay: 12, left: 80 },
];

/**
 * Writes the two exports that the shop has on a morning. Until today its shelves were full. Today they are not, and
 * its new till has another name for a column.
 */
export function writeExports(folder: string, now: number, daysAgo: number): void {
  const days = Array.from({ length: DAYS_IN_EXPORT }, (_, index) => daysAgo + DAYS_IN_EXPORT - index);
  const sales = days.flatMap((ago) =>
    PRODUCTS.map(({ sku, perDay }, index) => {
      const sold = Math.round(perDay * (1 + 0.3 * Math.sin(ago * 1.3 + index * ago * 0.4)));
      return [isoTime(now - ago * DAY_MS).slice(0, 10), sku, sold];
    }),
  );
  const stock = PRODUCTS.map(({ sku, name, supplier, caseSize, casePrice, perDay, left }) => {
    const onHand = daysAgo === 0 ? left : Math.max(left, perDay * 6) + perDay * daysAgo;
    return [sku, name, supplier, onHand, caseSize, casePrice];
  });
  const write = (name: string, header: string, rows: unknown[][]): void =>
    writeFileSync(join(folder, 'data', name), `${[header, ...rows].join('\n')}\n`);
  write('till.csv', `date,sku,${daysAgo === 0 ? 'quantity' : 'units'}`, sales);
  write('stock.csv', 'sku,product,supplier,on_hand,case_size,case_price', stock);
}
