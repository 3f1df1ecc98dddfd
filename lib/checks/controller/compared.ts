// Discovery sends only contested fields, and forgets them when it restarts. So it says which objects it compares, and
// its silence about a field of one of those means that nobody fights over it.
import { BOOT_IMAGE, type ControllerReport, type ControllerState } from '@/lib/contract/report/controller';
import type { HotLoopEvidence } from '../evidence';

/** Returns a function that finds the report's entry for a resource, its namespace or its kind. */
export function comparedIn({ compared }: Pick<ControllerReport, 'compared'>) {
  const entries = new Map(compared?.map((entry) => [entry.resource, entry]));
  return (resource: string) => {
    const [plural = '', namespace] = resource.split('/');
    return entries.get(resource) ?? entries.get(`${plural}/${namespace}`) ?? entries.get(plural);
  };
}

/** A state for each fight whose object was compared. A field with a target needs its real value to end a fight. */
export function impliedStates(report: ControllerReport, fights: HotLoopEvidence[]): ControllerState[] {
  const entryOf = comparedIn(report);
  return fights.flatMap(({ resource, field, value, target, writes }) => {
    const entry = entryOf(resource);
    if (!entry || target !== null || field === BOOT_IMAGE) return [];
    // A removal moves no time in managedFields.
    const since = writes.some(({ to }) => to === null) ? undefined : entry.since;
    return [{ resource, field, value, since }];
  });
}
