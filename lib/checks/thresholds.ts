/** Each is a setting: `bootStuckSeconds` is `BOOTWATCH_BOOT_STUCK_SECONDS`. */
export const DEFAULT_THRESHOLDS = {
  bootStuckSeconds: 600,
  metadataSlowSeconds: 30,
  neverReportedSeconds: 600,
  silentSeconds: 3600,
  regionSilentSeconds: 1800,
  overdueFactor: 2,
  clockToleranceSeconds: 60,
  clockSkewSeconds: 300,
  clockStaleRequests: 3,
  listShrinkFactor: 2,
  listShrinkNodes: 20,
  hotLoopWarningRounds: 3,
  hotLoopCriticalRounds: 4,
  hotLoopWindowSeconds: 86_400,
  hotLoopQuietSeconds: 3600,
  oscillationReturns: 10,
  oscillationWindowSeconds: 3600,
  ackGrowthFactor: 2,
  ackGrowthFindings: 10,
  entryStaleDays: 30,
  gateMaxAgeSeconds: 2_592_000,
};

export type Thresholds = typeof DEFAULT_THRESHOLDS;
