import { readRows } from './csv.mjs';

const rows = readRows(process.argv[2]);
const days = new Set(rows.map((row) => row.date)).size;
const sold = new Map();
for (const row of rows) sold.set(row.sku, (sold.get(row.sku) ?? 0) + (Number(row.units) || 0));

console.log(
  JSON.stringify(
    [...sold].map(([sku, units]) => ({ sku, per_day: units / days })),
    null,
    2,
  ),
);
