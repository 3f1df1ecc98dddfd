import type { ComponentType } from 'react';
import { HotLoopEvidenceView } from '@/components/clusters/hot-loop-evidence';
import { DriftEvidenceView } from '@/components/drift/drift-evidence';
import { CodeBlock } from '@/components/ui/code';
import type { Finding } from '@/lib/contract/findings';
import { BootEvidenceView } from './boot-evidence';
import { FailureRateEvidenceView, LoopEvidenceView, RolloutEvidenceView } from './boot-history-evidence';
import { areaOf } from './checks';
import { MetadataEvidenceView } from './metadata-evidence';
import {
  ClockEvidenceView,
  CollectionEvidenceView,
  DegradedEvidenceView,
  OffTargetEvidenceView,
  OverdueEvidenceView,
  ReportedEvidenceView,
  UnitEvidenceView,
} from './simple-evidence';

/** The view of a finding's evidence, by its check's id or else by its area. */
const VIEWS: Record<string, ComponentType<never>> = {
  metadata: MetadataEvidenceView,
  boot: BootEvidenceView,
  'boot.units': UnitEvidenceView,
  'boot.reported': ReportedEvidenceView,
  'boot.loop': LoopEvidenceView,
  'boot.failure-rate': FailureRateEvidenceView,
  'boot.rollout': RolloutEvidenceView,
  'controller.hot-loop': HotLoopEvidenceView,
  'controller.degraded': DegradedEvidenceView,
  'controller.off-target': OffTargetEvidenceView,
  'controller.skew': DegradedEvidenceView,
  drift: DriftEvidenceView,
  'source.clock': ClockEvidenceView,
  'source.collection': CollectionEvidenceView,
  'source.overdue': OverdueEvidenceView,
};

export function Evidence({ finding }: { finding: Finding }) {
  const { check, evidence } = finding;
  const View = (VIEWS[check] ?? VIEWS[areaOf(check)]) as ComponentType<Finding['evidence']> | undefined;
  return View ? (
    <View {...evidence} finding={finding} />
  ) : (
    <CodeBlock label="evidence">{JSON.stringify(evidence, null, 2)}</CodeBlock>
  );
}
