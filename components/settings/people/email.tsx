import { Fragment } from 'react';

/** An address that breaks after its @ or at a dot, and inside a word only if that word fills a line. */
export const Email = ({ address }: { address: string }) => (
  <bdi className="wrap-anywhere">
    {address.split(/(?<=@)|(?=\.)/).map((part, index) => (
      <Fragment key={index}>
        {index > 0 && <wbr />}
        {part}
      </Fragment>
    ))}
  </bdi>
);
