import { readFileSync } from 'node:fs';
import { readRows } from './csv.mjs';

const perDay = new Map(JSON.parse(readFileSync(0, 'utf8')).map(({ sku, per_day }) => [sku, per_day]));
const orders = new Map();

for (const { sku, product, supplier, on_hand, case_size, case_price } of readRows(process.argv[2])) {
  const short = (perDay.get(sku) ?? 0) * Number(process.env.COVER_DAYS) - Number(on_hand);
  const cases = Math.ceil(short / Number(case_size));
  if (cases <= 0) continue;
  const order = orders.get(supplier) ?? { supplier, lines: [], total: 0 };
  const cost = cases * Number(case_price);
  order.lines.push({ product, on_hand: Number(on_hand), cases, cost });
  order.total += cost;
  orders.set(supplier, order);
}

console.log(JSON.stringify([...orders.values()]));
