from: "1.0"
to: "1.1"
description: Read the new till's export too, which calls units "quantity"
steps:
  - id: rename
    run: sed 's/Number(row\.units)/Number(row.quantity ?? row.units)/' "$ORIGINAL_DIR/sales.mjs" > sales.mjs
verify:
  - description: The script counts the sales in an export of the new kind
    run: node sales.mjs "$UPGRADE_DIR/new-till.csv" | grep '"units_per_day":12,'
