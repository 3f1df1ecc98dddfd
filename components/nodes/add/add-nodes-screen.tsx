'use client';

import { KeyRound, Lock } from 'lucide-react';
import { parseAsNumberLiteral, parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from 'nuqs';
import { useAgentFiles } from '@/components/api/nodes';
import { describeBinding } from '@/components/settings/tokens/token-cells';
import { useMay } from '@/components/shell/permissions';
import { Button } from '@/components/ui/button';
import { Code, CodeBlock } from '@/components/ui/code';
import { EmptyState } from '@/components/ui/empty-state';
import { Field, Input, Select } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Loaded } from '@/components/ui/loaded';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Panel } from '@/components/ui/panel';
import { platformName } from '@/components/ui/place';
import { Segmented } from '@/components/ui/segmented';
import { clip } from '@/lib/base/text/wording';
import { NODE_KINDS } from '@/lib/contract/binding';
import { AGENT_PLATFORMS, installSnippet, SNIPPET_FORMATS, type SnippetOptions } from '@/lib/senders/agent/snippets';
import { NODES_CRUMB } from '../detail/node-screen';
import { isLoopback, toServerUrl } from './address';
import { AddressField, PlainHttpWarning } from './address-field';
import { CollectorSteps } from './collector-steps';
import { FirstReport } from './first-report';
import { AnotherToken, NoSnippet, useAddress, useSnippetToken } from './snippet-token';

type Format = SnippetOptions['format'];

const FORMATS: Record<Format, { label: string; use: string }> = {
  shell: { label: 'Shell', use: 'Paste this into a terminal on a running node.' },
  butane: { label: 'Butane', use: 'Merge this into the Butane config of new Flatcar or Fedora CoreOS nodes.' },
  openshift: {
    label: 'OpenShift',
    use: 'Run this through Butane and apply the MachineConfig, which reboots each worker in turn.',
  },
  'cloud-init': { label: 'cloud-init', use: 'Use this as the user data of new nodes, or as any one of its parts.' },
  'cloud-config': { label: 'cloud-config', use: 'Add these entries to the one cloud-config file of new nodes.' },
};

/** With the seconds within which each probe promises the next. */
const PURPOSES = { 'Lasting nodes': 0, 'Hourly probes': 3600, 'Daily probes': 86_400, 'Weekly probes': 604_800 };

const FIELDS = {
  platform: parseAsStringLiteral(['', ...AGENT_PLATFORMS] as string[]).withDefault(''),
  scope: parseAsString.withDefault(''),
  region: parseAsString.withDefault(''),
  format: parseAsStringLiteral(SNIPPET_FORMATS).withDefault('shell'),
  probeEverySeconds: parseAsNumberLiteral(Object.values(PURPOSES)).withDefault(0),
};

function Snippet(options: Omit<SnippetOptions, 'files'>) {
  return (
    <Loaded query={useAgentFiles()}>
      {({ files }) => (
        <>
          <p>
            {FORMATS[options.format].use} It installs nothing unless each download has the SHA-256 checksum that it
            lists. Copy it now: its token cannot be shown again.
          </p>
          <CodeBlock label="snippet">{installSnippet({ ...options, files })}</CodeBlock>
        </>
      )}
    </Loaded>
  );
}

function Steps() {
  const [{ platform, scope, region, format, probeEverySeconds }, change] = useQueryStates(FIELDS, {
    history: 'replace',
  });
  const [address, setAddress] = useAddress();
  const token = useSnippetToken('token');
  const { created, error, isPending } = token;
  const url = toServerUrl(address);
  const given = Object.entries({ platform, scope: scope.trim(), region: region.trim() }).filter(([, value]) => value);
  const name = clip(['agent', ...given.map(([, value]) => value)].join('-'), 100);
  const binding = { kinds: [...NODE_KINDS], labels: Object.fromEntries(given) };
  // The token is bound to these fields, so reports from a snippet with other values would be refused.
  const disabled = isPending || created !== undefined;
  return (
    <>
      <Panel title="1. Describe the nodes" padded>
        <Form
          className="flex flex-col items-start gap-3"
          onSubmit={() => token.create({ name, role: 'ingest', binding })}
        >
          <div className="grid w-full gap-3 sm:grid-cols-2 xl:grid-cols-3">
            <Field label="Platform">
              {(control) => (
                <Select
                  {...control}
                  disabled={disabled}
                  value={platform}
                  onChange={({ target }) => void change({ platform: target.value })}
                >
                  <option value="">As the node says</option>
                  {AGENT_PLATFORMS.map((name) => (
                    <option key={name} value={name}>
                      {platformName(name)}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
            <Field label="Scope" hint="The fleet, such as prod or staging.">
              {(control) => (
                <Input
                  {...control}
                  placeholder="default"
                  maxLength={80}
                  autoCapitalize="off"
                  disabled={disabled}
                  value={scope}
                  onChange={({ target }) => void change({ scope: target.value })}
                />
              )}
            </Field>
            <Field label="Region" hint="Optional. The token then speaks for no other.">
              {(control) => (
                <Input
                  {...control}
                  placeholder="As the node says"
                  maxLength={80}
                  autoCapitalize="off"
                  disabled={disabled}
                  value={region}
                  onChange={({ target }) => void change({ region: target.value })}
                />
              )}
            </Field>
            <Field label="Format">
              {(control) => (
                <Select
                  {...control}
                  value={format}
                  onChange={({ target }) => void change({ format: target.value as Format })}
                >
                  {SNIPPET_FORMATS.map((name) => (
                    <option key={name} value={name}>
                      {FORMATS[name].label}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
            <Field label="Purpose" hint="A probe is a throwaway VM that reports once.">
              {(control) => (
                <Select
                  {...control}
                  value={probeEverySeconds}
                  onChange={({ target }) => void change({ probeEverySeconds: Number(target.value) })}
                >
                  {Object.entries(PURPOSES).map(([label, seconds]) => (
                    <option key={label} value={seconds}>
                      {label}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
            <AddressField hint="As the nodes reach it." value={address} onChange={setAddress} />
          </div>
          {url && isLoopback(url) && (
            <Notice tone="warning">
              <Code>{url}</Code> is a loopback address, which no other machine can reach. Start Bootwatch with{' '}
              <Code>BOOTWATCH_HOST=0.0.0.0</Code> or behind a proxy, and enter that address here.
            </Notice>
          )}
          {url && <PlainHttpWarning url={url} />}
          {error && <Notice tone="critical">{error.message}</Notice>}
          {created ? (
            <p className="wrap-anywhere text-muted">
              Made the ingest token <bdi className="font-medium text-ink">{created.name}</bdi>.{' '}
              <bdi>{describeBinding(created.binding ?? binding)}</bdi> are taken from it. It can be rotated or revoked
              in Settings.
            </p>
          ) : (
            <Button type="submit" variant="primary" icon={KeyRound} disabled={!url || isPending}>
              Make a token and a snippet
            </Button>
          )}
          {created && <AnotherToken token={token} />}
        </Form>
      </Panel>
      <Panel title="2. Install the agent" padded>
        {created && <FirstReport tokenId={created.id} scope={created.binding?.labels?.scope} />}
        {created && url ? (
          <Snippet
            format={format}
            url={url}
            token={created.token}
            platform={platform}
            labels={probeEverySeconds ? { scope, region } : { scope }}
            probeEverySeconds={probeEverySeconds}
          />
        ) : (
          <NoSnippet token={token} />
        )}
      </Panel>
    </>
  );
}

const SENDERS = [
  { value: 'agent', label: 'An agent on each node' },
  { value: 'collector', label: 'A collector for a cloud' },
] as const;

const LEADS = {
  agent: 'The agent is a small script that only reads, and never delays a boot.',
  collector: 'The collector lists a cloud’s instances, and reads the consoles of those that do not report.',
};

export function AddNodesScreen() {
  const [sender, setSender] = useQueryState('with', parseAsStringLiteral(['agent', 'collector']).withDefault('agent'));
  return (
    <Page crumb={NODES_CRUMB} title="Add nodes" lead={LEADS[sender]}>
      {useMay('administer') ? (
        <>
          <div>
            <Segmented
              label="Add them with"
              value={sender}
              options={SENDERS}
              onChange={(chosen) => void setSender(chosen)}
            />
          </div>
          {sender === 'agent' ? <Steps /> : <CollectorSteps />}
        </>
      ) : (
        <Panel>
          <EmptyState
            icon={Lock}
            title="Only an admin can add nodes"
            detail="It makes a token. Ask one for a snippet."
          />
        </Panel>
      )}
    </Page>
  );
}
