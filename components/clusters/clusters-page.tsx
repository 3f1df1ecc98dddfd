import type { ReactNode } from 'react';
import type { Params } from '@/components/ui/href';
import { Page } from '@/components/ui/page';
import { Tabs } from '@/components/ui/tabs';
import { CLUSTERS_PATH, HOT_LOOPS_PATH, MACHINE_SETS_PATH } from './looks';

interface ClustersPageProps {
  lead: string;
  /** They go along to the other tabs, as far as those take them. */
  filters: Params;
  actions?: ReactNode;
  children: ReactNode;
}

export function ClustersPage({ lead, filters, actions, children }: ClustersPageProps) {
  const tabs = [
    { path: CLUSTERS_PATH, label: 'All clusters', params: filters },
    { path: MACHINE_SETS_PATH, label: 'Machine sets', params: filters },
    { path: HOT_LOOPS_PATH, label: 'Hot loops', params: { subject: filters.subject, scope: filters.scope } },
  ];
  return (
    <Page title="Clusters" lead={lead} actions={actions}>
      <Tabs label="Views of clusters" tabs={tabs} />
      {children}
    </Page>
  );
}
