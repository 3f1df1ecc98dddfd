import clsx from 'clsx';
import { formatCount } from '@/lib/base/text/wording';
import type { HotLoopEvidence } from '@/lib/checks/evidence';

const MAX_PIPS = 12;

export const Rounds = ({ rounds, limit, gaveUp, ended }: HotLoopEvidence) => (
  <span className="inline-flex items-center gap-2 whitespace-nowrap">
    <span aria-hidden className="flex gap-0.5">
      {Array.from({ length: Math.min(limit, MAX_PIPS) }, (_, round) => (
        <span
          key={round}
          className={clsx(
            'h-2 w-4 rounded-xs',
            round >= rounds
              ? 'border border-edge'
              : ended
                ? 'bg-edge'
                : rounds < limit && !gaveUp
                  ? 'bg-warning'
                  : 'bg-critical',
          )}
        />
      ))}
    </span>
    {rounds > limit ? `${formatCount(rounds)} rounds, limit ${limit}` : `${rounds} of ${limit} rounds`}
  </span>
);
