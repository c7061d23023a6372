// The same work as many-runs.mjs, on LangGraph.js with every step checkpointed to SQLite at synchronous=FULL.
const { createRequire } = require('node:module');
const { join } = require('node:path');
const Sqlite = require('better-sqlite3');

const [peers, runs, steps] = process.argv.slice(2);
const peer = createRequire(join(peers, 'package.json'));
const { Annotation, END, START, StateGraph } = peer('@langchain/langgraph');
const { SqliteSaver } = peer('@langchain/langgraph-checkpoint-sqlite');

async function main() {
  const db = new Sqlite('langgraph.db');
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  const graph = new StateGraph(Annotation.Root({ n: Annotation() }));
  const names = Array.from({ length: Number(steps) }, (_, index) => `s${index}`);
  for (const name of names) graph.addNode(name, ({ n }) => ({ n: n + 1 }));
  for (const [index, name] of [...names, END].entries()) graph.addEdge(names[index - 1] ?? START, name);
  const app = graph.compile({ checkpointer: new SqliteSaver(db) });

  const began = performance.now();
  for (let run = 0; run < Number(runs); run++) {
    const { n } = await app.invoke({ n: 0 }, { configurable: { thread_id: `${process.pid}-${run}` } });
    if (n !== names.length) throw new Error(`It counted to ${n}.`);
  }
  console.log(performance.now() - began);
}

main();
