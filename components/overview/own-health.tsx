import { FailedNotifications } from '@/components/notifications/failed-notice';
import { RejectedReports } from '@/components/rejections/rejected-notice';
import { ExpiringTokens } from '@/components/settings/expiring-tokens';
import { SuspendedTokens } from '@/components/settings/suspended-tokens';

/** What could make Bootwatch itself miss a fault, or fail to tell of one. */
export function OwnHealth() {
  return (
    <>
      <FailedNotifications />
      <RejectedReports />
      <SuspendedTokens />
      <ExpiringTokens />
    </>
  );
}
