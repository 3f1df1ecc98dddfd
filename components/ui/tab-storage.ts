// What outlasts a reload and a new sign-in, but not the tab. If the browser refuses storage, it lasts until a reload.
const PREFIX = 'bootwatch kept ';

const inMemory = new Map<string, unknown>();

export function readKept<Value>(name: string): Value | undefined {
  if (inMemory.has(name)) return inMemory.get(name) as Value | undefined;
  try {
    return (JSON.parse(sessionStorage.getItem(PREFIX + name) ?? 'null') as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` forgets it. */
export function keep(name: string, value: unknown) {
  inMemory.set(name, value);
  try {
    // Removed first, so that a value too large to store does not leave an older one to come back after a reload.
    sessionStorage.removeItem(PREFIX + name);
    if (value !== undefined) sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // It is still in memory.
  }
}

export function forgetAllKept() {
  inMemory.clear();
  try {
    for (const name of Object.keys(sessionStorage)) if (name.startsWith(PREFIX)) sessionStorage.removeItem(name);
  } catch {
    // Then nothing was stored.
  }
}
