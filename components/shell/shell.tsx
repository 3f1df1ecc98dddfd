'use client';

import Link from 'next/link';
import { Suspense, type ReactNode } from 'react';
import { useMe } from '@/components/api/account';
import { hasStatus } from '@/components/api/http';
import { RestoreBanner } from '@/components/settings/restore-banner';
import { Loaded } from '@/components/ui/loaded';
import { Logo } from '@/components/ui/logo';
import { AccountMenu } from './account-menu';
import { StaleBanner } from './freshness';
import type { Grants } from './grants';
import { useIdleMenus } from './keyboard/menus';
import { Navigation } from './navigation';
import { PermissionsContext } from './permissions';
import { Shortcuts } from './shortcuts';
import { useHistoryAfterReload } from './use-history-after-reload';

export function Shell({ grants, children }: { grants: Grants; children: ReactNode }) {
  const me = useMe();
  useHistoryAfterReload();
  useIdleMenus();
  // The query client is already redirecting to the sign-in page.
  if (hasStatus(me.error, 401)) return null;

  return (
    <PermissionsContext value={me.data ? grants[me.data.role] : []}>
      <a href="#content" className="fixed top-2 left-2 z-50 rounded-md bg-surface px-3 py-2 not-focus:sr-only">
        Skip to the content
      </a>
      <header className="flex gap-x-2 gap-y-1 bg-surface p-2 max-lg:flex-wrap max-lg:items-center max-lg:justify-between max-lg:border-b lg:fixed lg:inset-y-0 lg:w-52 lg:flex-col lg:border-r">
        <Link href="/" className="flex h-9 items-center px-2 lg:my-2">
          <Logo />
        </Link>
        {me.data && (
          <>
            <Navigation />
            <Shortcuts />
            <AccountMenu caller={me.data} />
          </>
        )}
      </header>
      <main id="content" className="lg:pl-52">
        <StaleBanner />
        {me.data && <RestoreBanner />}
        <Loaded query={me} rows={0}>
          {() => <Suspense>{children}</Suspense>}
        </Loaded>
      </main>
    </PermissionsContext>
  );
}
