import { valueText } from '@/lib/checks/controller/history';
import { BOOT_IMAGE } from '@/lib/contract/report/controller';
import { scrubValue } from '@/lib/contract/report/scrub';
import { bootImageOf, imageText, type MachineSetTraits } from './boot-image';
import type { KubeObject } from './object';
import { asText, type Path } from './path';

export interface FollowedField {
  name: string;
  path: Path;
  /** Set for a boot image. */
  traits?: MachineSetTraits;
}

/** Scrubbed before it is cut, since half a secret is harder to find. */
export function textOf(field: string, value: unknown) {
  const text = field === BOOT_IMAGE ? imageText(value) : asText(value);
  return valueText(text && scrubValue({ field }, text));
}

export function bootImageField(object: KubeObject): FollowedField[] {
  const found = bootImageOf(object);
  return found ? [{ name: BOOT_IMAGE, ...found }] : [];
}
