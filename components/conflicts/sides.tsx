import type { ReactNode } from 'react';

/** One field of something that two people have changed. */
export interface Side {
  name: string;
  theirs: ReactNode;
  mine: ReactNode;
}

const CELL = 'pr-3 pb-2 align-top wrap-anywhere whitespace-pre-line';

export const Sides = ({ sides }: { sides: Side[] }) => (
  <table aria-label="Both changes" className="w-full table-fixed text-left text-ink">
    <thead>
      <tr>
        <th className="pb-1 font-semibold">Theirs</th>
        <th className="pb-1 font-semibold">Yours</th>
      </tr>
    </thead>
    {sides.map(({ name, theirs, mine }) => (
      <tbody key={name} className="border-t border-current/20">
        <tr>
          <th colSpan={2} scope="rowgroup" className="pt-1.5 text-xs font-medium wrap-anywhere">
            <bdi>{name}</bdi>
          </th>
        </tr>
        <tr>
          {[theirs, mine].map((value, column) => (
            <td key={column} className={CELL}>
              <bdi>{value}</bdi>
            </td>
          ))}
        </tr>
      </tbody>
    ))}
  </table>
);
