import { defineConfig } from 'vitest/config';
import base from './vitest.config.mjs';

/** Pure rules, and operations that run in the test's own process. They need only Node, bash and the usual commands. */
const QUICK = [
  'core/**/*',
  'features/*/model/**/*',
  'app/{audit,backup,moved-project,rename,service}',
  'docs/{limits,reference}',
  'features/import/{command,idioms,routines}',
  'features/notify/delivery',
  'features/pulse/{dismissals,on-drift,views}',
  'features/triggers/wrong-clock',
  'features/upgrades/{claims,ladder,preflight}',
  'front/cli/{projects,usage}',
  'front/http/{decisions,fleet,runs}',
  'host/{network/route,project/*,sandbox/host-fix,store/lost,store/released}',
  'programs/{acp-diagnosis,result-text}',
  'runtime/decisions/{consent,hard-gates,options,soft-gates,supersede}',
  'runtime/reviewed/{children,reviews}',
  'runtime/runs/{children,evidence,first-run,inputs,once,retry,secrets}',
  'web/drawing',
];

/** One starts a long fuzzer, and the other needs Python, curl and git. */
const LEFT_OUT = ['core/workflow/fuzz', 'core/masking/encodings'];

const toPath = (pattern) => `test/${pattern}.test.ts`;

export default defineConfig({
  test: { ...base.test, include: QUICK.map(toPath), exclude: LEFT_OUT.map(toPath), maxWorkers: 3 },
});
