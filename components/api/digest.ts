/** A short name for a text or a file, which may hold a secret. Plain HTTP has no `crypto.subtle`. */
export function digestOf(content: string | ArrayBuffer) {
  let [low, high] = [0x811c9dc5, 0x050c5d1f];
  for (const byte of typeof content === 'string' ? new TextEncoder().encode(content) : new Uint8Array(content)) {
    low = Math.imul(low ^ byte, 0x01000193);
    high = Math.imul(high ^ byte, 0x5bd1e995);
  }
  return [low, high].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}
