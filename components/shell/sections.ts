import {
  Activity,
  Boxes,
  FileX,
  GitCompareArrows,
  Globe,
  Inbox,
  Layers,
  Power,
  ScrollText,
  Server,
  Settings,
  ShieldCheck,
  type LucideIcon,
} from 'lucide-react';
import type { Permission } from '@/lib/contract/access';
import type { Summary } from '@/lib/contract/summary';

export interface Section {
  path: string;
  /** Its pages that are not under `path`. */
  otherPaths?: string[];
  label: string;
  icon: LucideIcon;
  needs?: Permission;
  /** The number beside the label, and what it counts. */
  count?: { of: (summary: Summary) => number; means: string };
}

const OPEN_ISSUES = 'open issues';

export const SECTIONS: Section[] = [
  { path: '/', label: 'Overview', icon: Activity },
  {
    path: '/issues',
    label: 'Issues',
    icon: Inbox,
    count: { of: (all) => all.issuesByStatus.open, means: OPEN_ISSUES },
  },
  {
    path: '/regions',
    label: 'Regions',
    icon: Globe,
    count: {
      of: (all) => all.platforms.reduce((sum, each) => sum + each.wrongRegions, 0),
      means: 'regions with wrong nodes',
    },
  },
  { path: '/nodes', label: 'Nodes', icon: Server },
  { path: '/boots', label: 'Boots', icon: Power },
  { path: '/images', label: 'Images', icon: Layers },
  {
    path: '/clusters',
    otherPaths: ['/hot-loops'],
    label: 'Clusters',
    icon: Boxes,
    count: { of: (all) => all.openByArea.controller, means: OPEN_ISSUES },
  },
  {
    path: '/drift',
    label: 'Drift',
    icon: GitCompareArrows,
    count: { of: (all) => all.openByArea.drift, means: OPEN_ISSUES },
  },
  {
    path: '/allowlist',
    label: 'Allowlist',
    icon: ShieldCheck,
    count: { of: (all) => all.staleEntries, means: 'stale entries' },
  },
  { path: '/rejections', label: 'Rejected reports', icon: FileX },
  { path: '/audit', label: 'Audit log', icon: ScrollText },
  { path: '/settings', label: 'Settings', icon: Settings, needs: 'administer' },
];
