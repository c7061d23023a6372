// This is apart from `core.ts`, so that only the parsing worker loads the CSV parser.

export { shownTable } from '../../src/core/tables/shown-table.ts';
