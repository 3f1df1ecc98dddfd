import type { Route } from '../route';
import { accessRoutes } from './access';
import { agentRoutes } from './agent';
import { allowlistRoutes } from './allowlist';
import { allowlistFileRoutes } from './allowlist-files';
import { attributionRoutes } from './attribution';
import { bootRoutes } from './boots';
import { clusterRoutes } from './clusters';
import { csvRoutesOf, summaryRoutes } from './exports';
import { findingRoutes } from './findings';
import { gateRoutes } from './gate';
import { importRoutes } from './imports';
import { issueRoutes } from './issues';
import { labelRoutes } from './labels';
import { nodeRoutes } from './nodes';
import { notificationRoutes } from './notifications';
import { peopleRoutes } from './people';
import { regionRoutes } from './regions';
import { rejectionRoutes } from './rejections';
import { reportRoutes } from './reports';
import { restoreRoutes } from './restore';
import { scanRoutes } from './scans';
import { subjectRoutes } from './subjects';
import { triageRoutes } from './triage';
import { upkeepRoutes } from './upkeep';

/** The first route that fits a path answers, so a fixed path comes before one with a parameter. */
export const ROUTES: Route[] = [
  // Sending
  ...reportRoutes,
  ...importRoutes,
  ...agentRoutes,
  // Reading and triage
  ...triageRoutes,
  ...issueRoutes,
  ...summaryRoutes,
  ...findingRoutes,
  ...labelRoutes,
  ...attributionRoutes,
  ...regionRoutes,
  ...nodeRoutes,
  ...bootRoutes,
  ...clusterRoutes,
  ...scanRoutes,
  ...subjectRoutes,
  ...allowlistFileRoutes,
  ...allowlistRoutes,
  ...gateRoutes,
  // Administration
  ...accessRoutes,
  ...peopleRoutes,
  ...notificationRoutes,
  ...rejectionRoutes,
  ...upkeepRoutes,
  ...restoreRoutes,
];

ROUTES.push(...csvRoutesOf(ROUTES));
