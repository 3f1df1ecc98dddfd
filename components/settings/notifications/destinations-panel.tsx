'use client';

import { BellOff, Plus } from 'lucide-react';
import { useState } from 'react';
import { useDestinations } from '@/components/api/notifications';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import type { Destination } from '@/lib/contract/notifications';
import { DestinationDialog } from './destination-dialogs';
import { DestinationRow } from './destination-row';

export function DestinationsPanel() {
  // Held here, so that the form outlives its row if a colleague deletes the destination.
  const [form, setForm] = useState<{ opened?: Destination }>();
  const list = useDestinations();
  const add = (
    <Button small variant="primary" icon={Plus} onClick={() => setForm({})}>
      New destination
    </Button>
  );
  const empty = (
    <EmptyState
      icon={BellOff}
      title="Nobody is notified yet"
      detail="Add Slack, an Alertmanager or a webhook to hear when an issue opens, gets worse or ends."
    />
  );
  return (
    <Panel title="Destinations" aside={add}>
      <Paged list={list} empty={empty}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((destination) => (
              <DestinationRow
                key={destination.id}
                destination={destination}
                onEdit={() => setForm({ opened: destination })}
              />
            ))}
          </ul>
        )}
      </Paged>
      {form && <DestinationDialog {...form} onClose={() => setForm(undefined)} />}
    </Panel>
  );
}
