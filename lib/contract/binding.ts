import { z } from 'zod';
import { holdsLabels, ONE_VALUE } from '@/lib/base/text/label-pairs';
import type { ReportKind } from './report';
import { dictionary, identifier } from './report/fields';
import { labelName, normalizeLabelName, normalizeLabels } from './report/labels';

/** What the agent on a node sends. */
export const NODE_KINDS = ['metadata', 'boot'] as const satisfies ReportKind[];
export const isNodeKind = (kind: ReportKind) => NODE_KINDS.some((each) => each === kind);
export const REPORT_KINDS = [...NODE_KINDS, 'inventory', 'controller', 'scan'] as const satisfies ReportKind[];

const MAX_BOUND_LABELS = 16;

const boundLabels = dictionary(labelName, identifier(256), MAX_BOUND_LABELS)
  .refine(
    (labels) => new Set(Object.keys(labels).map(normalizeLabelName)).size === Object.keys(labels).length,
    'must not name one label twice',
  )
  .superRefine((labels, context) => {
    for (const [name, value] of Object.entries(labels))
      if (holdsLabels(name, value)) context.addIssue({ code: 'custom', path: [name], message: ONE_VALUE });
  });

export const binding = z
  .strictObject({
    kinds: z.array(z.enum(REPORT_KINDS)).min(1).optional().meta({ description: 'The only kinds that it may send.' }),
    labels: boundLabels
      .optional()
      .meta({ description: 'The token may report only on subjects that have all of these.' }),
  })
  .refine(({ kinds, labels = {} }) => kinds || Object.keys(labels).length > 0, 'must have kinds, labels or both')
  .meta({ id: 'Binding' });
export type Binding = z.infer<typeof binding>;

/** Spells a binding's labels as ingest stores them. */
export const normalizeBinding = ({ kinds, labels = {} }: Binding): Binding => ({
  kinds: kinds && REPORT_KINDS.filter((kind) => kinds.includes(kind)),
  labels: Object.keys(labels).length > 0 ? normalizeLabels(labels) : undefined,
});
