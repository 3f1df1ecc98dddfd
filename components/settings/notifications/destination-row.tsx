import { Check, CircleDashed, Pause, Pencil, Play, Send, Trash2, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { usePauseDestination, useRetryDestination, useTestDestination } from '@/components/api/notifications';
import { sayFailed } from '@/components/api/say-failed';
import { StateBadge, type BadgeLook } from '@/components/ui/badge';
import { Button, IconButton } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Dotted } from '@/components/ui/place';
import { RelativeTime } from '@/components/ui/time';
import { formatCount, plural } from '@/lib/base/text/wording';
import { NOTIFICATION_EVENTS } from '@/lib/contract/notification-events';
import type { Destination } from '@/lib/contract/notifications';
import { DeleteDestinationDialog } from './destination-dialogs';
import { EVENT_NAMES, SEVERITY_RANGES, TYPES } from './wording';

function lookOf({ paused, pausedByRestore, pausedByReceiver, unreadable, error, lastSentAt }: Destination): BadgeLook {
  if (pausedByRestore) return { label: 'Paused by the restore', tone: 'warning', icon: Pause };
  if (pausedByReceiver) return { label: 'Stopped by its receiver', tone: 'critical', icon: Pause };
  if (paused) return { label: 'Paused', tone: 'neutral', icon: Pause };
  if (unreadable || error) return { label: 'Failing', tone: 'critical', icon: TriangleAlert };
  return lastSentAt
    ? { label: 'Working', tone: 'ok', icon: Check }
    : { label: 'Nothing sent yet', tone: 'neutral', icon: CircleDashed };
}

const routeOf = ({ minSeverity, match, events }: Destination) => [
  SEVERITY_RANGES[minSeverity],
  ...Object.entries(match).map(([name, values]) => `${name} ${[values].flat().join(' or ')}`),
  events.length < NOTIFICATION_EVENTS.length && events.map((event) => EVENT_NAMES[event]).join(', '),
];

function Trouble({ destination }: { destination: Destination }) {
  const { id, unreadable, failing, error, paused, pausedByReceiver } = destination;
  const retry = useRetryDestination(id);
  if (unreadable) {
    return (
      <Notice tone="critical">
        Its URL cannot be decrypted, because the server’s secret (BOOTWATCH_AUTH_SECRET) has changed. Restore the
        secret, or edit the destination and enter the URL again.
      </Notice>
    );
  }
  if (pausedByReceiver) {
    return (
      <Notice tone="critical">
        The receiver answered 410 Gone, which asks for no more messages. Edit the destination to give it a new URL, or
        resume it if the receiver is back.
      </Notice>
    );
  }
  if (!error) return null;
  if (failing === 0 || paused) return <Notice tone="critical">The last attempt to reach it failed. {error}</Notice>;
  const action = (
    <Button
      small
      disabled={retry.isPending}
      onClick={() => retry.mutateAsync().then(() => toast('Trying again.'), sayFailed('Nothing was retried.'))}
    >
      Retry now
    </Button>
  );
  return (
    <Notice tone="critical" action={action}>
      {plural(failing, 'notification')} could not be delivered. {error}
    </Notice>
  );
}

export function DestinationRow({ destination, onEdit }: { destination: Destination; onEdit: () => void }) {
  const { id, name, type, target, paused, waiting, lastSentAt } = destination;
  const [deleting, setDeleting] = useState(false);
  const pause = usePauseDestination(destination);
  const test = useTestDestination(id);
  function sendTest() {
    if (test.isPending) return;
    test
      .mutateAsync()
      .then(
        ({ error }) => (error ? toast.error(`The test failed. ${error}`) : toast(`The test reached ${name}.`)),
        sayFailed('The test was not sent.'),
      );
  }
  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
        <div className="min-w-0 grow basis-64 wrap-anywhere">
          <p>
            <bdi className="mr-2 font-medium">{name}</bdi>
            <StateBadge look={lookOf(destination)} />
          </p>
          <p className="mt-0.5 text-xs text-muted">
            <Dotted parts={[TYPES[type].name, target, waiting > 0 && `${formatCount(waiting)} waiting`]} />
            {lastSentAt && (
              <>
                {' · last sent '}
                <RelativeTime at={lastSentAt} />
              </>
            )}
          </p>
          <p className="text-xs text-muted">
            <Dotted parts={routeOf(destination)} />
          </p>
        </div>
        <div className="flex items-center gap-1.5">
          <Button small icon={Send} aria-busy={test.isPending} onClick={sendTest}>
            {test.isPending ? 'Sending…' : 'Send a test'}
          </Button>
          <Button
            small
            icon={paused ? Play : Pause}
            onClick={() =>
              pause.mutateAsync(!paused).catch(sayFailed(`${name} was not ${paused ? 'resumed' : 'paused'}.`))
            }
          >
            {paused ? 'Resume' : 'Pause'}
          </Button>
          <IconButton icon={Pencil} label="Edit" onClick={onEdit} />
          <IconButton icon={Trash2} label="Delete" onClick={() => setDeleting(true)} />
        </div>
      </div>
      <Trouble destination={destination} />
      {deleting && <DeleteDestinationDialog destination={destination} onClose={() => setDeleting(false)} />}
    </li>
  );
}
