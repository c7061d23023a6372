import type { FrontFeature } from '../../feature.ts';

export const testing: FrontFeature = {
  commands: {
    heading: 'Getting started',
    after: 'validate',
    loaders: { test: async () => (await import('./command.ts')).testCommand },
  },
  mcpTools: async () => (await import('./mcp-tools.ts')).TEST_TOOLS,
};
