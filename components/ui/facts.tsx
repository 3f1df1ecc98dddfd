import type { ReactNode } from 'react';
import { Breakable } from './breakable';

export const Facts = ({ children }: { children: ReactNode }) => (
  <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-baseline gap-x-5 gap-y-2">{children}</dl>
);

/** Renders nothing if the value is empty. */
export function Fact({ name, children }: { name: string; children: ReactNode }) {
  if (children == null || children === '' || children === false) return null;
  return (
    <>
      <dt className="text-muted">
        <Breakable text={name} />
      </dt>
      <dd className="wrap-anywhere">{typeof children === 'string' ? <bdi>{children}</bdi> : children}</dd>
    </>
  );
}
