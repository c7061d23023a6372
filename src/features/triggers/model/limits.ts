/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const TRIGGER_LIMITS = {
  queuedSlots: 100,
  backfillSlots: 1000,
  queuedEvents: 10_000,
  keptPayloads: 1000,
  recordedRedeliveries: 100,
  deliveryBytes: 1024 * 1024,
  deliveriesAtOnce: 1000,
  unreadDeliveryBytes: 64 * 1024 * 1024,
  unsignedDeliveries: 100,
  pollItems: 10_000,
  rememberedKeys: 100_000,
} as const;
