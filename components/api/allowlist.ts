import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { href, type Params } from '@/components/ui/href';
import type { Entry, EntryInput, EntryPatch, Match, Preview } from '@/lib/contract/allowlist';
import type { FileDiff, SourceList } from '@/lib/contract/allowlist-files';
import type { AuditItem } from '@/lib/contract/audit';
import type { Page } from '@/lib/contract/page';
import { ask, fetchOk, get, send, sendOnce } from './http';
import { usePagedQuery } from './paging';

const entryPath = (id: string) => `/allowlist/${encodeURIComponent(id)}`;

export const useEntries = (params: Params) => usePagedQuery<Page<Entry>>('/allowlist', params);

export const useEntry = (id: string | undefined) =>
  useQuery({
    queryKey: ['/allowlist/{id}', id],
    queryFn: id === undefined ? skipToken : () => get<Entry>(entryPath(id)),
  });

export const useSources = () =>
  useQuery({ queryKey: ['/allowlist/sources'], queryFn: () => get<SourceList>('/allowlist/sources') }).data?.items ??
  [];

type EntryChange = AuditItem & Record<'before' | 'after', Entry | null>;

export const useEntryHistory = (id: string) =>
  usePagedQuery<Page<EntryChange>>('/audit', { target: id, action: 'allowlist.*', limit: 10 });

export const usePreview = (match: Match) =>
  useQuery({
    queryKey: ['/allowlist/preview', match],
    queryFn: () => ask<Preview>('/allowlist/preview', { match }),
    placeholderData: keepPreviousData,
  });

export const createEntry = (input: EntryInput) => sendOnce<Entry>('POST', '/allowlist', input);

export const updateEntry = (id: string, patch: EntryPatch) => sendOnce<Entry>('PATCH', entryPath(id), patch);

export const deleteEntry = ({ id, version }: Entry) => sendOnce('DELETE', href(entryPath(id), { version }));

export const undeleteEntry = ({ id, version }: Entry) =>
  sendOnce('POST', href(`${entryPath(id)}/undelete`, { version }));

/** Sends the bytes untouched: the server detects their encoding. */
export function sendAllowlistFile(action: 'diff' | 'apply', bytes: ArrayBuffer, params: Params) {
  const path = href(`/allowlist/${action}`, params);
  return action === 'diff' ? ask<FileDiff>(path, bytes) : send<FileDiff>('POST', path, bytes);
}

export async function downloadAllowlist(source: string | null) {
  const url = URL.createObjectURL(await (await fetchOk(href('/api/v1/allowlist/export', { source }))).blob());
  Object.assign(document.createElement('a'), { href: url, download: 'allowlist.yaml' }).click();
  URL.revokeObjectURL(url);
}
