import * as z from 'zod/mini';
import { optional } from '../../../core/yaml/fields.ts';
import { type Artifact, projectKey, type Verification, verifyReceipt } from '../../../features/receipts/index.ts';
import type { Project } from '../../../host/project/project.ts';

/** The arguments of `verify` over HTTP and MCP, where a caller sends digests in place of files. */
export const verifyRequest = z.strictObject({
  receipt: z.looseObject({}),
  key: optional(z.string(), "PEM. The default is the project's."),
  sha256: z.optional(z.array(z.string())),
  commits: z.optional(z.array(z.string())),
  passkeys: optional(
    z.array(z.looseObject({})),
    'The passkeys that must have signed, each with `name` and `public_key`.',
  ),
  any_status: z.optional(z.boolean()),
});

export function verifyRequested(project: Project, request: z.output<typeof verifyRequest>): Promise<Verification> {
  const { receipt, key = projectKey(project).public_key, sha256 = [], commits = [], passkeys, any_status } = request;
  const artifacts = [
    ...sha256.map((digest): Artifact => ({ name: 'The file', algorithm: 'sha256', digest })),
    ...commits.map((digest): Artifact => ({ name: 'The commit', algorithm: 'gitCommit', digest })),
  ];
  return verifyReceipt({ receipt, key, artifacts, passkeys, anyStatus: any_status });
}
