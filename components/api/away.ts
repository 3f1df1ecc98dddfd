import { ApiError } from './http';

/** How often the dashboard asks whether the server is back. */
export const RETRY_MS = 2000;

/** No answer at all, or that of a proxy or of a server that cannot work yet. */
export const meansAway = (status: number) => [0, 502, 503, 504].includes(status);

/** A script that is loaded on demand fails with webpack's own error. */
export const isAway = (error: unknown) =>
  error instanceof ApiError
    ? meansAway(error.status)
    : error instanceof Error && ['ChunkLoadError', 'TimeoutError'].includes(error.name);
