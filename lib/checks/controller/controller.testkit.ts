import { controllerReport } from '@/lib/contract/report/controller';
import { DEFAULT_THRESHOLDS } from '../thresholds';
import { controllerMemoryKeys, findingMemoryKey, HOT_LOOP, judgeController, OFF_TARGET } from './index';
import { judgeTargets } from './off-target';
import { onServerClock } from './times';

export const NOW = Date.parse('2026-03-01T12:00:00Z');
export const MACHINE_SET = 'machinesets/openshift-machine-api/worker-a';
export const KEY = `${MACHINE_SET}#bootImage`;
export const FIGHT = [
  ['argocd-controller', 'ami-old'],
  ['machine-config-controller', 'ami-new'],
];

export const minutesAgo = (minutes) => new Date(NOW - minutes * 60_000).toISOString();
export const repeat = (times, steps) => Array.from({ length: times }, () => steps).flat();

/** Turns [actor, value] steps into writes, `gap` minutes apart, the first `ago` minutes ago. */
export const writes = (steps, { ago = 30, gap = 1, resource = MACHINE_SET, field = 'bootImage' } = {}) =>
  steps.map(([actor, to], index) => ({
    id: `${ago}:${index}`,
    at: minutesAgo(ago - index * gap),
    resource,
    field,
    actor,
    from: steps[index - 1]?.[1] ?? 'initial',
    to,
  }));

export const state = (value, rest = {}) => ({
  resource: MACHINE_SET,
  field: 'bootImage',
  value,
  target: 'ami-new',
  managed: true,
  ...rest,
});

export const hotLoopError = (name, kind = 'machineset') =>
  `error syncing ${kind === 'machineset' ? 'MAPI MachineSet' : kind} ${name}: refusing to reconcile ${kind} ${name}, hot loop detected. ` +
  'Please opt-out of boot image updates, adjust your machine provisioning workflow to prevent hot loops and opt back in to resume boot image updates';

export const condition = (status, message = '', rest = {}) => ({
  resource: 'machineconfigurations/cluster',
  type: 'BootImageUpdateDegraded',
  status,
  message,
  ...rest,
});

/** One cluster, kept as ingest keeps it: JSON memory, of which a report sees only the keys that it asked for. */
export function cluster(thresholds = {}, { withTargets = false } = {}) {
  const standings = new Map();
  const stored = new Map();
  const open = new Map();
  const endings = [];
  let newest = 0;
  const openFindings = (check) => [...open.values()].filter((finding) => finding.check === check);

  function send(ago, body, now = NOW) {
    const report = controllerReport.parse({ kind: 'controller', subject: 'c', observedAt: minutesAgo(ago), ...body });
    const observedAt = Math.min(Date.parse(report.observedAt), now);
    const isStale = observedAt < newest;
    newest = Math.max(newest, observedAt);
    const loaded = new Set([
      ...controllerMemoryKeys(report),
      ...openFindings(HOT_LOOP).map(({ key }) => findingMemoryKey(key)),
    ]);
    const checked = (key) => {
      if (!loaded.has(key)) throw new Error(`${key} was not asked for`);
      return key;
    };
    const dated = onServerClock(report, 0, observedAt);
    const context = {
      thresholds: { ...DEFAULT_THRESHOLDS, ...thresholds },
      labels: {},
      openFindings,
      memory: {
        get: (key) => (stored.has(checked(key)) ? JSON.parse(stored.get(key)) : undefined),
        set: (key, value) => void stored.set(checked(key), JSON.stringify(value)),
        delete: (key) => void stored.delete(checked(key)),
      },
      observedAt,
      newestObservedAt: newest,
      isStale,
      now,
    };
    function apply(check, { failures, passes, endsAs }) {
      for (const key of passes) if (open.delete(`${check} ${key}`)) endings.push(endsAs ?? 'fixed');
      for (const failure of failures) open.set(`${check} ${failure.key}`, { check, ...failure });
    }
    const results = judgeController(dated, context);
    for (const [check, result] of results) apply(check, result);
    const store = { get: (key) => standings.get(key), put: (key, standing) => standings.set(key, standing) };
    if (withTargets) for (const result of judgeTargets(dated, context, store)) apply(OFF_TARGET, result);
    return results;
  }

  return {
    send,
    findings: () => [...open.values()],
    finding: () => openFindings(HOT_LOOP)[0],
    verdicts: () => [...open.values()].map(({ cause, severity }) => `${cause} ${severity}`),
    /** How its findings have ended so far. */
    endings,
    standings,
    memory: () => Object.fromEntries(stored),
  };
}

/** A cluster after one report, made a minute ago. */
export function clusterAfter(body, ago = 1) {
  const fresh = cluster();
  fresh.send(ago, body);
  return fresh;
}
