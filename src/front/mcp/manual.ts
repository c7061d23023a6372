import { ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import * as z from 'zod/mini';
import { findManualFile, manualFiles } from '../../app/manual/manual.ts';

const SCHEME = 'countersign://';

/** Many clients let a model call tools but not read resources. Unlike the other tools, this one needs no project. */
export const READ_MANUAL = {
  name: 'read_manual',
  description: 'Gives a page, a schema or an example, or lists them.',
  input: z.strictObject({ name: z.optional(z.string()) }),
  readOnly: true,
  async call({ name }: { name?: string | undefined }): Promise<object> {
    if (name === undefined) return { files: (await manualFiles()).map((file) => file.name) };
    const file = await findManualFile(name.replace(SCHEME, ''));
    return { name: file.name, text: file.read() };
  },
} as const;

export function serveManual(server: Server): void {
  server.setRequestHandler('resources/list', async () => ({
    resources: (await manualFiles()).map(({ name, mimeType }) => ({ uri: SCHEME + name, name, mimeType })),
  }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const file = (await manualFiles()).find(({ name }) => SCHEME + name === uri);
    if (!file) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, mimeType: file.mimeType, text: file.read() }] };
  });
}
