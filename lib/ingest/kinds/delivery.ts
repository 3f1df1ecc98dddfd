import type { NodeKind, Report } from '@/lib/report';
import type { SubjectState } from '../state';
import type { Workset } from '../workset';

/** One report, on its way into its subject. */
export interface Delivery<Kind extends Report = Report> {
  work: Workset;
  subject: SubjectState;
  report: Kind;
  /** Its `observedAt`, or its arrival if that was earlier. */
  at: number;
}

export type NodeDelivery = Delivery<Extract<Report, { kind: NodeKind }>>;
