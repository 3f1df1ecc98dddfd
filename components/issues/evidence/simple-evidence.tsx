import { Code } from '@/components/ui/code';
import { Fact, Facts } from '@/components/ui/facts';
import { BothTimes } from '@/components/ui/time';
import { formatDuration } from '@/lib/base/text/wording';
import type {
  ClockEvidence,
  CollectionEvidence,
  DegradedEvidence,
  OffTargetEvidence,
  OverdueEvidence,
  ReportedEvidence,
  UnitEvidence,
} from '@/lib/checks/evidence';
import { Value } from './value';

export const UnitEvidenceView = ({ unit, message }: UnitEvidence) => (
  <Facts>
    <Fact name="Unit">
      <Value of={unit} wrong />
    </Fact>
    <Fact name="Message">{message && <Code>{message}</Code>}</Fact>
  </Facts>
);

export const ReportedEvidenceView = ({ listedBy, createdAt, lastSignOfLife }: ReportedEvidence) => (
  <Facts>
    <Fact name="Listed by">{listedBy}</Fact>
    <Fact name="Created">
      <BothTimes at={createdAt} />
    </Fact>
    <Fact name="Last sign of life">
      {lastSignOfLife ? <BothTimes at={lastSignOfLife} /> : <Value of="never" wrong />}
    </Fact>
  </Facts>
);

export const OffTargetEvidenceView = ({ resource, field, value, target, since, owner }: OffTargetEvidence) => (
  <Facts>
    <Fact name="Field">
      <Code>{field}</Code> of <Code>{resource}</Code>
    </Fact>
    <Fact name="Value">
      <Value of={value} wrong />
    </Fact>
    <Fact name="Should be">
      <Value of={target} />
    </Fact>
    <Fact name="Set by">{owner}</Fact>
    <Fact name="Since">
      <BothTimes at={since} />
    </Fact>
  </Facts>
);

export const DegradedEvidenceView = ({ resource, type, reason, message }: DegradedEvidence) => (
  <Facts>
    <Fact name="Resource">
      <Code>{resource}</Code>
    </Fact>
    <Fact name="Condition">
      <Value of={`${type}=${type === 'Upgradeable' ? 'False' : 'True'}`} wrong />
    </Fact>
    <Fact name="Reason">{reason}</Fact>
    <Fact name="Message">{message}</Fact>
  </Facts>
);

export const OverdueEvidenceView = ({ lastArrivedAt, expectEverySeconds }: OverdueEvidence) => (
  <Facts>
    <Fact name="Promised every">{formatDuration(expectEverySeconds * 1000)}</Fact>
    <Fact name="Last arrived">
      <BothTimes at={lastArrivedAt} />
    </Fact>
  </Facts>
);

export const CollectionEvidenceView = ({ message, read, skipped }: CollectionEvidence) => (
  <Facts>
    <Fact name="The command said">{message && <Value of={message} wrong />}</Fact>
    <Fact name="Consoles read">{read?.toString()}</Fact>
    <Fact name="Left for later">{skipped?.toString()}</Fact>
  </Facts>
);

export const ClockEvidenceView = ({ offsetSeconds }: ClockEvidence) => (
  <Facts>
    <Fact name="Sender’s clock">
      <Value of={`${formatDuration(Math.abs(offsetSeconds) * 1000)} ${offsetSeconds < 0 ? 'behind' : 'ahead'}`} wrong />
    </Fact>
  </Facts>
);
