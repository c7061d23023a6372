import { readFileSync, writeFileSync } from 'node:fs';

const row = (product, ...figures) =>
  `| ${product.padEnd(16)} | ${figures.map((figure) => String(figure).padStart(7)).join(' | ')} |`;

const sections = JSON.parse(readFileSync(0, 'utf8')).map(({ supplier, lines, total }) =>
  [
    `## ${supplier}: ${total.toFixed(2)}`,
    row('Product', 'On hand', 'Cases', 'Cost'),
    row('-'.repeat(16), '------:', '------:', '------:'),
    ...lines.map(({ product, on_hand, cases, cost }) => row(product, on_hand, cases, cost.toFixed(2))),
  ].join('\n'),
);

writeFileSync(`${process.env.STEP_OUTPUT_DIR}/orders.md`, `${sections.join('\n\n')}\n`);
