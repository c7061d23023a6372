import {
  type ColumnDefinitionNode,
  DataTypeNode,
  HandleEmptyInListsPlugin,
  Kysely,
  PostgresDialect,
  type PostgresPool,
  PostgresQueryCompiler,
  type QueryCompiler,
  replaceWithNoncontingentExpression,
} from 'kysely';
import type { Database } from '../tables.ts';
import type { Connections } from './connections.ts';

/** Makes a migration's columns mean what they do in SQLite: 64-bit numbers, and text that sorts by its bytes. */
class Compiler extends PostgresQueryCompiler {
  protected override visitDataType(node: DataTypeNode): void {
    const wide: Record<string, string> = { integer: 'bigint', real: 'double precision' };
    this.append(wide[node.dataType] ?? node.dataType);
  }

  protected override visitColumnDefinition(node: ColumnDefinitionNode): void {
    super.visitColumnDefinition(node);
    if (DataTypeNode.is(node.dataType) && node.dataType.dataType === 'text') this.append(' collate "C"');
  }
}

class Dialect extends PostgresDialect {
  override createQueryCompiler(): QueryCompiler {
    return new Compiler();
  }
}

export function postgresDatabase(connections: Connections): Database {
  return new Kysely({
    dialect: new Dialect({ pool: connections as unknown as PostgresPool }),
    plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
  });
}
