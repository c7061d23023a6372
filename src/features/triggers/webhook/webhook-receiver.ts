import type { JsonObject } from '../../../core/json/json.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import type { WebhookTrigger } from '../model/on/event-trigger.ts';
import { ofKind } from '../model/trigger.ts';
import type { StoredEvent } from '../store/events.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { readDelivery } from './read-delivery.ts';
import { isSlackCertificateCheck, SENDERS } from './senders.ts';
import type { Delivery } from './signatures.ts';

/** Only a delivery that is `recorded` has written anything to the store. */
export type DeliveryResult =
  | { kind: 'recorded'; record: StoredEvent; handshake: JsonObject | undefined }
  | { kind: 'no_webhook' | 'certificate_check' | 'flood' }
  | { kind: 'unverified' | 'unavailable'; reason: string };

export class WebhookReceiver {
  readonly #runtime: Runtime;
  /** While a workflow's file is broken, these still verify its deliveries, which can then be kept and run later. */
  readonly #lastValid = new Map<string, WebhookTrigger[]>();
  readonly #queues = new Map<string, DeliveryQueue>();
  #inProgress = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async receive(workflow: string, delivery: Delivery): Promise<DeliveryResult> {
    const { project, environment, clock } = this.#runtime;
    const listing = await workflowCache(project).get(workflow);
    if (!listing) return { kind: 'no_webhook' };
    const declared = ofKind('webhook', listing.eventTriggers);
    if (listing.errors.length === 0) this.#lastValid.set(workflow, declared);
    const triggers = declared.length > 0 ? declared : (this.#lastValid.get(workflow) ?? []);
    if (triggers.length === 0)
      return listing.errors.length > 0
        ? { kind: 'unavailable', reason: 'Its files have errors.' }
        : { kind: 'no_webhook' };
    if (triggers.some(({ sender }) => sender === 'slack') && isSlackCertificateCheck(delivery))
      return { kind: 'certificate_check' };

    const secrets = new Secrets(project, environment);
    const checks = triggers.flatMap((trigger) => {
      const secret = secrets.get(trigger.secret);
      return secret ? [{ trigger, fault: SENDERS[trigger.sender].verify(delivery, secret, clock.now()) }] : [];
    });
    if (checks.length === 0) return { kind: 'unavailable', reason: `The secret ${triggers[0]?.secret} is not set.` };
    const verified = checks.flatMap(({ trigger, fault }) => (fault ? [] : trigger));
    const [first] = verified;
    if (!first) return { kind: 'unverified', reason: [...new Set(checks.map(({ fault }) => fault))].join(' ') };

    if (this.#inProgress >= TRIGGER_LIMITS.deliveriesAtOnce) return { kind: 'flood' };
    const { handshake, ...read } = readDelivery(first, delivery);
    const verifiedBy = [...new Set(verified.map(({ secret }) => secret))];
    const facts = { workflow, kind: first.kind, source: first.source, verifiedBy, masks: verifiedBy };
    const queue = this.#queues.get(workflow) ?? new DeliveryQueue(this.#runtime);
    this.#queues.set(workflow, queue);
    this.#inProgress++;
    const record = await queue.record({ ...facts, ...read }).finally(() => this.#inProgress--);
    return { kind: 'recorded', record, handshake };
  }
}
