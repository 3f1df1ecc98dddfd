import { useSyncExternalStore } from 'react';

/** A value of this tab that code outside React sets, and components follow. */
export function createStore<Value>(initial: Value) {
  let value = initial;
  const listeners = new Set<() => void>();
  const get = () => value;
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }
  function set(next: Value) {
    value = next;
    listeners.forEach((notify) => notify());
  }
  return { get, set, useValue: () => useSyncExternalStore(subscribe, get, () => initial) };
}
