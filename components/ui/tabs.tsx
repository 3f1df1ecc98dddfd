import clsx from 'clsx';
import { usePathname } from 'next/navigation';
import { href, type Params } from './href';
import { Link } from './link';

interface TabsProps {
  label: string;
  tabs: { path: string; label: string; params?: Params }[];
}

/** Links to the pages of one section. */
export function Tabs({ label, tabs }: TabsProps) {
  const current = usePathname();
  return (
    <nav aria-label={label} className="flex gap-5 border-b border-line">
      {tabs.map(({ path, label, params }) => (
        <Link
          key={path}
          href={href(path, params)}
          aria-current={path === current ? 'page' : undefined}
          className={clsx(
            '-mb-px border-b-2 pb-2',
            path === current ? 'border-accent font-medium' : 'border-transparent text-muted',
          )}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
