import { useNotificationHealth } from '@/components/api/notifications';
import { useMay } from '@/components/shell/permissions';
import { ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { plural } from '@/lib/base/text/wording';
import type { NotificationHealth } from '@/lib/contract/notifications';

function troubleOf({ unreadable, pausedByReceiver, failing }: NotificationHealth) {
  const destinations = (count: number) => plural(count, 'notification destination');
  if (unreadable > 0) return `${destinations(unreadable)} cannot be used, because the server's secret has changed.`;
  if (pausedByReceiver > 0) return `${destinations(pausedByReceiver)} asked for no more messages.`;
  return failing > 0 && `${plural(failing, 'notification')} could not be delivered.`;
}

export function FailedNotifications() {
  const { data } = useNotificationHealth();
  const isAdmin = useMay('administer');
  const trouble = data && troubleOf(data);
  if (!trouble) return null;
  const action = (
    <ButtonLink small href="/settings/notifications">
      See why
    </ButtonLink>
  );
  return (
    <Notice tone="warning" action={isAdmin && action}>
      <strong className="font-semibold">{trouble} </strong> People may not hear of what is on this page.
      {!isAdmin && ' Tell an admin.'}
    </Notice>
  );
}
