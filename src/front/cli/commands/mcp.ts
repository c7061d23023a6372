import { stripVTControlCharacters } from 'node:util';
import { serve } from '../../mcp/server.ts';
import type { Command } from '../command.ts';
import { renderPresentation } from '../render/decision.ts';
import { oneLine } from '../render/text.ts';

export const mcp: Command = {
  usage: 'mcp',
  summary: 'Serve MCP on stdio, for your own agent',
  examples: ['mcp', '-C ~/ops mcp'],
  async run(session) {
    // Suggested commands then include `-C`, since the person may paste them in any folder.
    session.moveTo(session.project.root);
    if (session.isInteractive) session.warn('Serving MCP on stdio. This command is for an MCP client to start.');
    await serve({
      project: session.project,
      open: () => session.app({ create: true }),
      command: (...words) => session.command(...words),
      render: (presentation, now) => stripVTControlCharacters(renderPresentation(presentation, session, now)),
      log: (level, _, message) => void (level !== 'info' && session.warn(oneLine(message))),
      signal: session.signal,
    });
    return { json: null, text: () => '' };
  },
};
