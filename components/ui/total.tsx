import clsx from 'clsx';
import { formatCount } from '@/lib/base/text/wording';
import type { BadgeLook } from './badge';
import { Link } from './link';
import { TONE_TEXT } from './tone';

type TotalProps = BadgeLook & { value: number | string; href: string; className?: string; isCurrent?: boolean };

export function Total({ label, icon: Icon, tone, value, href, className, isCurrent }: TotalProps) {
  return (
    <li className={clsx('bg-surface', className)}>
      <Link
        href={href}
        aria-current={isCurrent || undefined}
        className="flex h-full flex-col justify-between px-2.5 py-2.5 -outline-offset-2 hover:bg-canvas aria-[current]:shadow-[inset_0_-2px_var(--accent)] sm:px-4"
      >
        <span className="flex items-center gap-1.5 text-xs text-muted">
          <Icon size={13} className="max-sm:hidden" />
          {label}
        </span>{' '}
        <span
          className={clsx(
            'mt-0.5 block text-xl font-semibold tracking-tight tabular-nums',
            value !== 0 && tone !== 'neutral' && TONE_TEXT[tone],
          )}
        >
          {typeof value === 'number' ? formatCount(value) : value}
        </span>
      </Link>
    </li>
  );
}
