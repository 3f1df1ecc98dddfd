import type { ReactNode } from 'react';

/** One field of something that two people have changed. */
export interface Side {
  name: string;
  theirs: ReactNode;
  mine: ReactNode;
}

// On a phone the two sides are stacked, and each is named in place of the table's heading.
const CELL =
  'pr-3 pb-2 align-top wrap-anywhere whitespace-pre-line max-sm:block max-sm:before:font-semibold max-sm:before:content-[attr(data-side)]';

export const Sides = ({ sides }: { sides: Side[] }) => (
  <table aria-label="Both changes" className="w-full text-left text-ink sm:table-fixed">
    <thead className="max-sm:hidden">
      <tr>
        <th className="pb-1 font-semibold">Theirs</th>
        <th className="pb-1 font-semibold">Yours</th>
      </tr>
    </thead>
    {sides.map(({ name, theirs, mine }) => (
      <tbody key={name} className="border-t border-current/20">
        <tr>
          <th colSpan={2} scope="rowgroup" className="pt-1.5 pb-0.5 text-xs font-normal wrap-anywhere opacity-75">
            <bdi>{name}</bdi>
          </th>
        </tr>
        <tr className="max-sm:block">
          {Object.entries({ Theirs: theirs, Yours: mine }).map(([side, value]) => (
            <td key={side} data-side={`${side}: `} className={CELL}>
              <bdi>{value}</bdi>
            </td>
          ))}
        </tr>
      </tbody>
    ))}
  </table>
);
