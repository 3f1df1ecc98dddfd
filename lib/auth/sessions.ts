import type { Caller } from '@/lib/contract/access';
import { refuseCrossSiteWrite } from './cross-site';
import type { AuthLibrary } from './library';

export interface Sessions {
  /** Who a request's session cookie belongs to. Throws a 403 `Problem` for a write that comes from another site. */
  callerOf(request: Request): Promise<Caller | null>;
}

/** Read from the database each time, so that a changed role or a disabled account counts at once on every replica. */
export async function sessionOf(library: AuthLibrary, request: Request) {
  const cookie = request.headers.get('cookie');
  if (!cookie) return null;
  const found = await library.api.getLiveSession({ headers: new Headers({ cookie }) });
  return found && !found.user.disabled ? found : null;
}

export function createSessions(library: AuthLibrary, ownUrl: string): Sessions {
  return {
    async callerOf(request) {
      const session = await sessionOf(library, request);
      if (!session) return null;
      refuseCrossSiteWrite(request, ownUrl);
      return { kind: 'user', name: session.user.email, role: session.user.role };
    },
  };
}
