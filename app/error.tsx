'use client';

import { useEffect } from 'react';
import { isAway, RETRY_MS } from '@/components/api/away';
import { fetchOk } from '@/components/api/http';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Standalone } from '@/components/ui/standalone';

/** For a page whose script could not be fetched. */
function ServerAway() {
  useEffect(() => {
    const reloadIfBack = () =>
      fetchOk('/healthz').then(
        () => location.reload(),
        () => undefined,
      );
    const timer = setInterval(reloadIfBack, RETRY_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <Standalone title="The server is not answering" lead="That says nothing about your fleet.">
      <Notice tone="warning">This page opens by itself when the server is back.</Notice>
    </Standalone>
  );
}

export default function ErrorPage({ error }: { error: Error }) {
  if (isAway(error)) return <ServerAway />;
  return (
    <Standalone title="This page broke" lead="The fault is in the dashboard. It says nothing about your fleet.">
      <Notice tone="critical">{error.message}</Notice>
      <Button variant="primary" onClick={() => location.reload()}>
        Reload
      </Button>
    </Standalone>
  );
}
