import { Ban, Check, CircleHelp, CirclePause, Clock, Crosshair, Repeat, SkipForward } from 'lucide-react';
import type { BadgeLook } from '@/components/ui/badge';
import type { ClusterState } from '@/lib/contract/clusters';

export const STATE_LOOKS: Record<ClusterState, BadgeLook> = {
  fighting: { label: 'In a fight', tone: 'critical', icon: Repeat },
  'off-target': { label: 'Off target', tone: 'warning', icon: Crosshair },
  skewed: { label: 'Upgrade blocked', tone: 'warning', icon: Ban },
  stale: { label: 'Stale report', tone: 'warning', icon: Clock },
  'opted-out': { label: 'Opted out', tone: 'accent', icon: CirclePause },
  skipped: { label: 'Skipped', tone: 'neutral', icon: SkipForward },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleHelp },
  'on-target': { label: 'On target', tone: 'ok', icon: Check },
};

export const CLUSTERS_PATH = '/clusters';
export const MACHINE_SETS_PATH = '/clusters/machine-sets';
export const HOT_LOOPS_PATH = '/hot-loops';
