import type { Network } from '../../core/network/allow-list.ts';
import type { Mount } from './layout/mounts.ts';

/**
 * Describes one process's sandbox. Outside its mounts, a script sees the host as its user does, and an agent sees
 * nothing.
 */
export interface Confinement {
  of: 'script' | 'agent';
  mounts: Mount[];
  /**
   * The paths that define the project, whether or not they exist. The process may not create, change or remove them,
   * except where one of `mounts` opens a path inside them.
   */
  guarded?: string[] | undefined;
  /**
   * The folders that a script's command removes or renames. That works only if their parent is not a `MirrorFolder`.
   */
  removes?: string[] | undefined;
  /**
   * With a network list, the process can connect only to the list's `localPorts`. The proxy's port is added before it
   * starts.
   */
  network: Network;
  /** Shell source of our own, which runs in the sandbox while it waits to be released. */
  setUp?: string | undefined;
  /** Variables that point to files in the sandbox. The step's own variables override them. */
  env?: Record<string, string> | undefined;
}
