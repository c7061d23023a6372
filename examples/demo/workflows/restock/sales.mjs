import { readRows } from './csv.mjs';

const rows = readRows(process.argv[2]);
const days = new Set(rows.map((row) => row.date)).size;
const sold = new Map();
for (const row of rows) sold.set(row.sku, (sold.get(row.sku) ?? 0) + (Number(row.units) || 0));

const products = [...sold].map(([sku, total]) => ({ sku, per_day: total / days }));
const perDay = products.reduce((sum, product) => sum + product.per_day, 0);

console.log(JSON.stringify({ units_per_day: Math.round(perDay), products }));
