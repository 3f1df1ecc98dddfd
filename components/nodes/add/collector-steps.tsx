import { CircleCheck, KeyRound, LoaderCircle } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useFindings } from '@/components/api/issues';
import { useCliFiles, useFirstReport } from '@/components/api/nodes';
import { TokenRefusal } from '@/components/settings/rejections/token-refusal';
import { Button, ButtonLink } from '@/components/ui/button';
import { Code, CodeBlock } from '@/components/ui/code';
import { Field, Input, Select } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { href } from '@/components/ui/href';
import { Loaded } from '@/components/ui/loaded';
import { Notice } from '@/components/ui/notice';
import { Panel } from '@/components/ui/panel';
import { platformName } from '@/components/ui/place';
import { COLLECTION_CHECK } from '@/lib/checks/collection';
import { CLOUD_COMMANDS, CLOUD_NAMES, type CloudName } from '@/lib/senders/collector/settings';
import { collectorSnippet, type CollectorSnippetOptions } from '@/lib/senders/collector/snippet';
import { toServerUrl } from './address';
import { AddressField, PlainHttpWarning } from './address-field';
import { AnotherToken, NoSnippet, useAddress, useSnippetToken } from './snippet-token';

type Format = CollectorSnippetOptions['format'];

/** Named apart from the agent's, so that each tab of the page keeps its own. */
const FIELDS = {
  cloud: parseAsStringLiteral(CLOUD_NAMES).withDefault('openstack'),
  cloudScope: parseAsString.withDefault(''),
  runIn: parseAsStringLiteral<Format>(['terminal', 'systemd']).withDefault('terminal'),
};

/** The first report may only say that the list has failed. */
function FirstList({ subject, scope }: { subject: string; scope?: string }) {
  const filter = { check: COLLECTION_CHECK, state: 'open', subject, scope } as const;
  return (
    <Loaded query={useFindings(filter, 2000).query} rows={1}>
      {({ items }) => {
        const trouble = items.find(({ severity }) => severity !== 'info');
        return trouble ? (
          <Notice
            tone="critical"
            action={
              <ButtonLink small href={`/issues/${trouble.issueId}`}>
                See why
              </ButtonLink>
            }
          >
            <span className="font-medium">The collector runs.</span> {trouble.summary}
          </Notice>
        ) : (
          <Notice
            tone="ok"
            action={
              <ButtonLink small href={href('/boots', { scope })}>
                Open Boots
              </ButtonLink>
            }
          >
            <CircleCheck size={15} className="mr-1.5 inline align-[-3px] text-ok" />
            <span className="font-medium">The first list arrived</span>, from <Code>{subject}</Code>. Boots follow as it
            reads their consoles.
          </Notice>
        );
      }}
    </Loaded>
  );
}

function Progress({ tokenId, scope }: { tokenId: string; scope?: string }) {
  const { data, error } = useFirstReport(tokenId);
  if (data?.subject) {
    return (
      <>
        <FirstList subject={data.subject} scope={scope} />
        <TokenRefusal tokenId={tokenId} acceptedAt={data.at} />
      </>
    );
  }
  if (error) return <Notice tone="critical">Bootwatch cannot tell whether a list has come. {error.message}</Notice>;
  return (
    <TokenRefusal tokenId={tokenId}>
      <Notice>
        <LoaderCircle size={15} className="mr-1.5 inline align-[-3px] text-muted motion-safe:animate-spin" />
        <span className="font-medium">Waiting for the first list with this token.</span>
      </Notice>
    </TokenRefusal>
  );
}

function Snippet(options: Omit<CollectorSnippetOptions, 'files'>) {
  const { cloud, format } = options;
  return (
    <Loaded query={useCliFiles()}>
      {({ files }) => (
        <>
          <p>
            Paste this into a terminal where <Code>{CLOUD_COMMANDS[cloud]}</Code> is signed in. It needs Node.js 20.19
            or later, and installs nothing unless each download has its SHA-256 checksum. Copy it now: its token cannot
            be shown again.
          </p>
          <CodeBlock label="snippet">{collectorSnippet({ ...options, files })}</CodeBlock>
          {format === 'systemd' && (
            <p className="text-muted">
              If the sign-in depends on variables, add them to <Code>~/.config/bootwatch/collector-{cloud}.env</Code>.{' '}
              <Code>journalctl --user -u bootwatch-collector@{cloud}</Code> shows each round.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

export function CollectorSteps() {
  const [{ cloud, cloudScope: scope, runIn: format }, change] = useQueryStates(FIELDS, { history: 'replace' });
  const [address, setAddress] = useAddress();
  const token = useSnippetToken('collectorToken');
  const { created, error, isPending } = token;
  const url = toServerUrl(address);
  const labels: Record<string, string> = scope.trim() ? { scope: scope.trim() } : {};
  const name = ['collector', cloud, ...Object.values(labels)].join('-');
  return (
    <>
      <Panel title="1. Describe the cloud" padded>
        <Form
          className="flex flex-col items-start gap-3"
          onSubmit={() => token.create({ name, role: 'ingest', binding: { kinds: ['boot', 'inventory'], labels } })}
        >
          <div className="grid w-full gap-3 sm:grid-cols-2 xl:grid-cols-4">
            <Field label="Cloud">
              {(control) => (
                <Select
                  {...control}
                  value={cloud}
                  onChange={({ target }) => void change({ cloud: target.value as CloudName })}
                >
                  {CLOUD_NAMES.map((each) => (
                    <option key={each} value={each}>
                      {each === 'kubernetes' ? 'Kubernetes' : platformName(each)}
                    </option>
                  ))}
                </Select>
              )}
            </Field>
            <Field label="Scope" hint="The fleet, as its agents name it.">
              {(control) => (
                <Input
                  {...control}
                  placeholder="default"
                  maxLength={78}
                  autoCapitalize="off"
                  disabled={isPending || created !== undefined}
                  value={scope}
                  onChange={({ target }) => void change({ cloudScope: target.value })}
                />
              )}
            </Field>
            <Field label="Run it">
              {(control) => (
                <Select
                  {...control}
                  value={format}
                  onChange={({ target }) => void change({ runIn: target.value as Format })}
                >
                  <option value="terminal">In the terminal</option>
                  <option value="systemd">As a systemd unit</option>
                </Select>
              )}
            </Field>
            <AddressField hint="As the collector reaches it." value={address} onChange={setAddress} />
          </div>
          {url && <PlainHttpWarning url={url} />}
          {error && <Notice tone="critical">{error.message}</Notice>}
          {created ? (
            <p className="wrap-anywhere text-muted">
              Made the ingest token <bdi className="font-medium text-ink">{created.name}</bdi>, for lists and boots. It
              can be rotated or revoked in Settings.
            </p>
          ) : (
            <Button type="submit" variant="primary" icon={KeyRound} disabled={!url || isPending}>
              Make a token and a snippet
            </Button>
          )}
          {created && <AnotherToken token={token} />}
        </Form>
      </Panel>
      <Panel title="2. Start the collector" padded>
        {created && <Progress tokenId={created.id} scope={labels.scope} />}
        {created && url ? (
          <Snippet cloud={cloud} format={format} url={url} token={created.token} />
        ) : (
          <NoSnippet token={token} />
        )}
      </Panel>
    </>
  );
}
