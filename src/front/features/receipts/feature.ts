import type { FrontFeature } from '../../feature.ts';

export const receipts: FrontFeature = {
  commands: {
    heading: 'Proving',
    after: 'learnings',
    loaders: {
      receipt: async () => (await import('./commands.ts')).receipt,
      key: async () => (await import('./commands.ts')).key,
      verify: async () => (await import('./verify-command.ts')).verify,
      passkey: async () => (await import('./passkey-command.ts')).passkey,
    },
  },
  audit: {
    options: (parser) =>
      parser
        .option('--receipt <path...>', 'earlier receipts, or folders of them, that the journal must still match')
        .option('--key <file>', "the public key that signed them, if not the project's present one"),
    run: async (session, options) => (await import('./commands.ts')).auditAgainstReceipts(session, options),
  },
  routes: async () => [
    ...(await import('./routes.ts')).RECEIPT_ROUTES,
    ...(await import('./passkey-routes.ts')).PASSKEY_ROUTES,
  ],
  mcpTools: async () => (await import('./mcp-tools.ts')).RECEIPT_TOOLS,
};
