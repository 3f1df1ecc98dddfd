export const IDEMPOTENCY_HEADER = 'Idempotency-Key';

/** Sent with an answer that was stored for an earlier request. */
export const REPLAYED_HEADER = 'Idempotent-Replayed';

export const KEY_LIFETIME_HOURS = 24;
