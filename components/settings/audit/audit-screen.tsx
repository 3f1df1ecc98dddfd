'use client';

import { ScrollText } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { useAudit } from '@/components/api/audit';
import { EmptyState, NoMatch } from '@/components/ui/empty-state';
import { Input } from '@/components/ui/field';
import { FilterBar, FilterChips, FilterSelect } from '@/components/ui/filters';
import { Page } from '@/components/ui/page';
import { Paged } from '@/components/ui/paged';
import { Panel } from '@/components/ui/panel';
import { useDebounced } from '@/components/ui/use-debounced';
import { AuditRow } from './audit-row';
import { TARGET_KINDS } from './wording';

const PARAMS = { q: parseAsString, actor: parseAsString, action: parseAsString, target: parseAsString };
const NO_FILTERS = { q: null, actor: null, action: null, target: null };
const KIND_LABELS = new Map([...TARGET_KINDS].map(([kind, { label }]) => [`${kind}.*`, label]));

export function AuditScreen() {
  const [filters, setFilters] = useQueryStates(PARAMS);
  const list = useAudit({
    q: useDebounced(filters.q?.trim()),
    actor: filters.actor,
    action: filters.action,
    target: useDebounced(filters.target?.trim()),
  });
  const shownActions = list.query.data?.items.map(({ action }) => action).sort() ?? [];
  const textFilter = (name: 'q' | 'target', label: string, placeholder: string) => (
    <Input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={600}
      autoCapitalize="off"
      className="w-64 max-sm:grow"
      value={filters[name] ?? ''}
      onChange={({ target }) =>
        void setFilters({ [name]: target.value || null }, { history: filters[name] ? 'replace' : 'push' })
      }
    />
  );
  const empty = Object.values(filters).some(Boolean) ? (
    <NoMatch things="changes" onClear={() => void setFilters(null)} />
  ) : (
    <EmptyState icon={ScrollText} title="No changes yet" detail="Acks, allowlist edits and settings will show here." />
  );
  return (
    <Page title="Audit log" lead="What people and tokens changed, newest first.">
      <FilterBar>
        {textFilter('q', 'Actor', 'Part of an address or a token’s name')}
        <FilterSelect
          name="Action"
          value={filters.action}
          options={[...KIND_LABELS.keys(), ...shownActions]}
          labelOf={(action) => KIND_LABELS.get(action) ?? action}
          onChange={(action) => void setFilters({ action })}
        />
        {textFilter('target', 'Target', 'Id of an issue, entry or token')}
        <FilterChips filters={{ actor: filters.actor }} onRemove={() => void setFilters({ actor: null })} />
      </FilterBar>
      <Panel>
        <Paged list={list} empty={empty}>
          {({ items }) => (
            <ol aria-label="Changes" className="divide-y">
              {items.map((item) => (
                <AuditRow
                  key={item.id}
                  item={item}
                  onFilter={(only) => void setFilters({ ...NO_FILTERS, ...only }, { history: 'push' })}
                />
              ))}
            </ol>
          )}
        </Paged>
      </Panel>
    </Page>
  );
}
