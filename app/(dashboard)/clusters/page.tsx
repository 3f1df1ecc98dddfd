import { ClustersScreen } from '@/components/clusters/fleet-screens';

export const metadata = { title: 'Clusters' };

export default function Page() {
  return <ClustersScreen />;
}
