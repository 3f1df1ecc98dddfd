import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { useEffect, useRef } from 'react';
import { useSummary } from '@/components/api/fleet';
import { formatCount } from '@/lib/base/text/wording';
import { useMay } from './permissions';
import { SECTIONS, type Section } from './sections';

/** On a phone the sections are one row that scrolls. */
function scrollIntoRow(link: HTMLAnchorElement | null) {
  const row = link?.parentElement;
  row?.scrollTo({ left: (link?.offsetLeft ?? 0) - row.clientWidth / 3 });
}

function SectionLink({ path, otherPaths, label, icon: Icon, needs = 'read', count }: Section) {
  const pathname = usePathname();
  const { data: summary } = useSummary();
  const current = pathname === path || pathname.startsWith(`${path}/`) || otherPaths?.includes(pathname);
  const link = useRef<HTMLAnchorElement>(null);
  // The counts come later, and push the later sections along the row.
  const hasCounts = summary !== undefined;
  useEffect(() => {
    if (current) scrollIntoRow(link.current);
  }, [current, hasCounts]);
  if (!useMay(needs)) return null;

  const number = summary && count ? count.of(summary) : 0;
  return (
    <Link
      href={path}
      ref={link}
      aria-current={current ? 'page' : undefined}
      className="relative flex h-8 shrink-0 items-center gap-1.5 lg:gap-2.5 rounded-md px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-subtle aria-[current]:text-ink"
    >
      <Icon size={15} className="max-lg:hidden" />
      <span className="grow">{label}</span>
      {number > 0 && (
        <span title={`${formatCount(number)} ${count?.means}`} className="text-xs text-muted tabular-nums">
          {formatCount(number)}
          <span className="sr-only"> {count?.means}</span>
        </span>
      )}
    </Link>
  );
}

export const Navigation = () => (
  <nav
    aria-label="Sections"
    className="relative flex gap-0.5 max-lg:order-last max-lg:w-full max-lg:overflow-x-auto lg:grow lg:flex-col"
  >
    {SECTIONS.map((section) => (
      <SectionLink key={section.path} {...section} />
    ))}
  </nav>
);
