import { KeyRound } from 'lucide-react';
import { Button } from '@/components/ui/button';
import { href } from '@/components/ui/href';
import { Notice } from '@/components/ui/notice';
import type { OidcRefusal } from '@/lib/contract/people';
import { returnUrl } from './return-url';

// Only these fixed messages are shown, never text from the URL, which anyone can write.
const REFUSALS: Record<OidcRefusal, string> = {
  'no-group':
    'Your provider knows you, but you are in no group that may use Bootwatch. Ask an admin to add you to one.',
  'no-groups-sent':
    'Your provider sent no groups or roles for you. Either you have none there, or it is not set up to send them. Ask an admin to check both, and BOOTWATCH_OIDC_GROUPS_CLAIM.',
  'too-many-groups':
    'You are in more groups than your provider will list (200 for Microsoft Entra), so it sent none. Ask an admin to use app roles, or to send only the groups that are assigned to Bootwatch.',
  'not-listed':
    'Your provider sends no groups, so Bootwatch goes by your address and your organisation’s domain, and neither has a role here. Use your work account, or ask an admin to list your address.',
  'no-email': 'Your provider sent no e-mail address for you, and Bootwatch needs one.',
  'unverified-email':
    'Your provider does not vouch for your e-mail address. Verify it there, or sign in with a password. With Microsoft Entra, an admin must add the claim xms_edov.',
  disabled: 'This account is disabled. Ask an admin.',
  'last-admin':
    'You are the only admin here, and your groups would take that role away. Join an admin group, or make someone else an admin first.',
  denied: 'The sign-in was cancelled or refused at your provider.',
  expired: 'The sign-in took too long, or began in another browser. Try again.',
  'too-many': 'There have been too many attempts. Wait a minute and try again.',
  unreachable: 'Bootwatch cannot reach your provider. Try again later, or sign in with a password.',
  failed: 'Single sign-on failed. The cause is in the server’s log.',
};

export function SingleSignOn({ url }: { url: string }) {
  const params = new URLSearchParams(location.search);
  const [, refusal] = Object.entries(REFUSALS).find(([code]) => code === params.get('error')) ?? [];
  const next = returnUrl(params.get('next'), location.origin).slice(location.origin.length);
  return (
    <>
      {refusal && <Notice tone="critical">{refusal}</Notice>}
      <Button variant="primary" icon={KeyRound} autoFocus onClick={() => location.assign(href(url, { next }))}>
        Use single sign-on
      </Button>
      <p className="flex items-center gap-3 text-xs text-muted before:grow before:border-t after:grow after:border-t">
        or
      </p>
    </>
  );
}
