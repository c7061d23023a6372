import type { Sinks } from './child.ts';
import { type Launched, Launcher } from './launcher.ts';
import { type Ordered, orderFor } from './order.ts';

/** As many launchers as there are children at one time. */
export class Launchers {
  /** False once one has failed to start a child, as it does where bash is old or there are no real pipes. */
  isWorking = true;
  readonly #all = new Set<Launcher>();

  /** Undefined if no launcher can start it, in which case nothing has run. */
  async start(command: Ordered, sinks?: Sinks): Promise<Launched | undefined> {
    const order = orderFor(command);
    if (order === undefined) return undefined;
    const launcher = [...this.#all].find(({ isIdle }) => isIdle) ?? this.#add();
    const child = await launcher?.start(order, sinks);
    this.isWorking &&= child !== undefined;
    return child;
  }

  /** Ends them all, and with them any child that is still waiting to read fd 3. */
  async close(): Promise<void> {
    for (const launcher of this.#all) launcher.retire();
    await Promise.all([...this.#all].map(({ gone }) => gone));
  }

  #add(): Launcher | undefined {
    const launcher = Launcher.open();
    if (!launcher) return undefined;
    this.#all.add(launcher);
    launcher.gone.then(() => this.#all.delete(launcher));
    return launcher;
  }
}
