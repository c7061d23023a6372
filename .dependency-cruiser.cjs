/** A layer imports only those before it. */
const LAYERS = ['core', 'host', 'runtime', 'features', 'app', 'front'];

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-a-later-layer`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(${LAYERS.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'features-import-each-other',
      severity: 'error',
      from: { path: '^src/features/([^/]+)/' },
      to: { path: '^src/features/', pathNot: '^src/features/$1/' },
    },
    {
      name: 'app-imports-a-feature',
      comment: 'The list of features is the only way in, so that one can be deleted.',
      severity: 'error',
      from: { path: '^src/app/', pathNot: '^src/app/features\\.ts$' },
      to: { path: '^src/features/' },
    },
    {
      name: 'the-front-imports-a-feature',
      comment: 'Shared code knows features only through the list, so that one can be deleted.',
      severity: 'error',
      from: { path: '^src/front/', pathNot: '^src/front/features(\\.ts$|/)' },
      to: { path: '^src/(front/)?features/' },
    },
    {
      name: 'the-front-list-imports-too-much',
      severity: 'error',
      from: { path: '^src/front/features\\.ts$' },
      to: { path: '^src/(front/)?features/', pathNot: '^src/front/features/[^/]+/feature\\.ts$' },
    },
    {
      name: 'a-front-feature-imports-too-much',
      comment: "It may use its own feature's index.ts, or feature.ts for the little that every run needs.",
      severity: 'error',
      from: { path: '^src/front/features/([^/]+)/' },
      to: {
        path: '^src/(front/)?features/',
        pathNot: '^src/(front/features/$1/|features/$1/(index|feature)\\.ts$)',
      },
    },
    {
      name: 'a-program-imports-the-engine',
      severity: 'error',
      from: { path: '^src/programs/' },
      to: { path: '^src/', pathNot: '^src/(core|programs)/' },
    },
    {
      name: 'the-engine-imports-a-program',
      severity: 'error',
      from: { pathNot: '^src/programs/' },
      to: { path: '^src/programs/' },
    },
    {
      name: 'the-console-imports-code',
      comment: 'It talks to the HTTP API, and shares only the types of its views and what web/lib/core.ts names.',
      severity: 'error',
      from: { path: '^web/', pathNot: '^web/lib/core(-tables)?\\.ts$' },
      to: { path: '^src/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'the-console-imports-a-feature',
      comment: 'The list of features is the only way in, so that one can be deleted.',
      severity: 'error',
      from: { path: '^web/', pathNot: '^web/features(\\.ts$|/[^/]+/)' },
      to: { path: '^(src|web)/features/[^/]+/' },
    },
    {
      name: 'console-features-import-each-other',
      severity: 'error',
      from: { path: '^web/features/([^/]+)/' },
      to: { path: '^(src|web)/features/[^/]+/', pathNot: '^(web/features/$1/|src/features/$1/index\\.ts$)' },
    },
    {
      name: 'core-does-io',
      comment: 'Of what Node provides, the core may only hash bytes.',
      severity: 'error',
      from: { path: '^src/core/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'circular',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
