'use client';

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMay } from '@/components/shell/permissions';
import { EmptyState } from '@/components/ui/empty-state';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { Tabs } from '@/components/ui/tabs';

const TABS = [
  { path: '/settings', label: 'Tokens' },
  { path: '/settings/people', label: 'People' },
  { path: '/settings/notifications', label: 'Notifications' },
];

export function SettingsPage({ children }: { children: ReactNode }) {
  if (!useMay('administer')) {
    return (
      <Page title="Settings">
        <Panel>
          <EmptyState icon={Lock} title="Settings are for admins" detail="Ask one if you need a token." />
        </Panel>
      </Page>
    );
  }
  return (
    <Page title="Settings">
      <Tabs label="Settings" tabs={TABS} />
      {children}
    </Page>
  );
}
