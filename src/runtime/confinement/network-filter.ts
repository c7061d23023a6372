import type { Masker } from '../../core/masking/mask.ts';
import { covers } from '../../core/network/allow-list.ts';
import { destinationOf, formatDestination } from '../../core/network/hosts.ts';
import { Connections } from '../../core/network/refusals.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { Gateway } from '../../host/network/gateway.ts';
import { Router } from '../../host/network/route.ts';
import { type AllowListLaunch, routeThroughGateway } from '../../host/network/sandbox-network.ts';
import type { Launch } from '../../host/process/shells.ts';
import { networkOwner } from './network.ts';

export interface NetworkFilter {
  launch: Partial<Launch>;
  /** Closes every connection that is still open. */
  close(): Promise<void>;
  /**
   * Adds the reached and refused hosts to the attempt's result. For a failure, it also adds the YAML that would allow
   * them.
   */
  report(result: AttemptResult): AttemptResult;
}

/** Starts the proxy that limits one attempt to its network allow-list. */
export async function startNetworkFilter(
  step: TaskStep,
  launch: AllowListLaunch,
  masker: Masker,
): Promise<NetworkFilter> {
  const { list, env } = launch;
  const tools = [destinationOf(env.COUNTERSIGN_TURN_URL ?? '') ?? []].flat().map(formatDestination);
  const connections = new Connections();
  const gateway = new Gateway(new Router(list, env), (outcome) => {
    if (!covers(tools, outcome)) connections.note(outcome);
  });
  return {
    launch: await routeThroughGateway(gateway, launch),
    close: () => gateway.close(),
    report(result) {
      const { reached, refused } = connections.use;
      const lowerCase = masker.inLowerCase();
      const mask = (text: string): string => lowerCase.text(masker.text(text));
      const network = { reached: reached.map(mask), refused: refused.map(mask) };
      if (result.status !== 'failed' || !result.error) return { ...result, network };
      const advice = connections.advice(result.error, list.hosts, networkOwner(step)).map(mask);
      return { ...result, network, error: [result.error, ...advice].join('\n') };
    },
  };
}
