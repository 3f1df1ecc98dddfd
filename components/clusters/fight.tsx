import clsx from 'clsx';
import { Ban, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { RemedySteps } from '@/components/issues/evidence/remedy-steps';
import { FindingActions } from '@/components/issues/findings/finding-details';
import { FindingState } from '@/components/issues/findings/finding-state';
import { useLatest } from '@/components/issues/findings/use-latest';
import { Badge } from '@/components/ui/badge';
import { Dotted } from '@/components/ui/place';
import { RelativeTime } from '@/components/ui/time';
import { partsOf } from '@/lib/checks/controller/step';
import type { Finding } from '@/lib/contract/findings';
import { DEFAULT_SCOPE, scopeOf } from '@/lib/contract/report/scope';
import { EndBadge } from './fight-end';
import { type Grouping, loopOf, rivalsOf } from './groups';
import { HotLoopEvidenceView } from './hot-loop-evidence';
import { Rounds } from './rounds';

interface FightProps {
  finding: Finding;
  /** How fights are grouped, so that the row does not repeat its group's title. */
  by: Grouping;
  startsOpen: boolean;
  /** It has left the list, and keeps its place only because someone is reading. */
  isGone: boolean;
}

export function Fight({ finding: listed, by, startsOpen, isGone }: FightProps) {
  const finding = useLatest(listed, isGone);
  const [isOpen, setOpen] = useState(startsOpen);
  const loop = loopOf(finding);
  const { name } = partsOf(loop.resource);
  const rivals = rivalsOf(finding).join(', ');
  const scope = scopeOf(finding);
  return (
    <article className="not-first-of-type:border-t">
      <h3>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex w-full flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5 text-left -outline-offset-2 hover:bg-subtle"
        >
          <ChevronRight size={14} className={clsx('text-muted', isOpen && 'rotate-90')} />
          {finding.resolution ? (
            <EndBadge finding={finding} resolution={finding.resolution} />
          ) : (
            <FindingState finding={finding} />
          )}
          <span className="min-w-0 grow basis-56">
            <bdi className="font-medium">{name || loop.resource}</bdi>{' '}
            <span className="text-muted">
              <Dotted
                parts={[
                  loop.field,
                  by === 'rival' ? `on ${finding.subjectName || finding.subject}` : rivals && `against ${rivals}`,
                  by === 'rival' && scope !== DEFAULT_SCOPE && scope,
                ]}
              />
            </span>
          </span>
          {loop.gaveUp && finding.state === 'open' && (
            <Badge tone="critical" icon={Ban}>
              Gave up, wrong value in place
            </Badge>
          )}
          <span className="flex flex-wrap items-center gap-x-4 text-xs text-muted">
            {loop.rounds > 1 && <Rounds {...loop} />}
            <span>
              {finding.resolvedAt ? 'resolved' : 'opened'} <RelativeTime at={finding.resolvedAt ?? finding.openedAt} />
            </span>
          </span>
        </button>
      </h3>
      {isOpen && (
        <div className="grid grid-cols-1 items-start gap-x-8 gap-y-4 px-4 pt-2 pb-4 xl:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
          <div className="flex flex-col gap-3">
            <p>
              <bdi>{finding.summary}</bdi>
            </p>
            <HotLoopEvidenceView {...loop} finding={finding} />
            <FindingActions finding={finding} />
          </div>
          <RemedySteps text={finding.remediation} />
        </div>
      )}
    </article>
  );
}
