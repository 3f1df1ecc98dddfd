import { MachineSetsScreen } from '@/components/clusters/fleet-screens';

export const metadata = { title: 'Machine sets' };

export default function Page() {
  return <MachineSetsScreen />;
}
