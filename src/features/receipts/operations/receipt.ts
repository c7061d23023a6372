import { createPublicKey } from 'node:crypto';
import type { Project } from '../../../host/project/project.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { type Envelope, signEnvelope } from '../model/envelope.ts';
import { type KeyView, keyView } from '../model/public-key.ts';
import { signingKey } from '../signing-key.ts';
import { buildStatement } from '../statement/build-statement.ts';

/** Signs what the journal says of a run. A run with no consent has a receipt too, for `audit` to hold the journal to. */
export async function receipt(runtime: Runtime, run: string): Promise<Envelope> {
  const statement = await buildStatement(runtime, run);
  return signEnvelope(Buffer.from(JSON.stringify(statement)), signingKey(runtime.project));
}

export function projectKey(project: Project): KeyView {
  return keyView(createPublicKey(signingKey(project)));
}
