import { href, issueHref } from '@/components/ui/href';
import { Link } from '@/components/ui/link';
import { SeverityIcon } from '@/components/ui/status';
import type { Faults } from '@/lib/contract/faults';

const ITEM = 'flex items-start gap-1.5 py-0.5 hover:text-ink hover:underline';

/** Names the kinds of fault that have no line of their own, so that none is hidden behind worse ones. */
export function AlsoOpen({ kinds }: { kinds: Faults['otherKinds'] }) {
  if (kinds.length === 0) return null;
  return (
    <div className="flex gap-x-4 border-t px-4 py-1.5 text-xs/5 text-muted max-sm:flex-col">
      <span className="shrink-0 py-0.5 font-medium">Also open</span>
      <ul aria-label="Also open" className="flex min-w-0 flex-wrap gap-x-4">
        {kinds.map(({ id, check, cause, facet, title, severity, isAlone }) => (
          <li key={id} className="max-w-full">
            <Link href={isAlone ? issueHref(id) : href('/issues', { check, cause, facet })} className={ITEM}>
              <SeverityIcon severity={severity} />
              <bdi className="truncate">{title}</bdi>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
