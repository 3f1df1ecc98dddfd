import { Fragment } from 'react';

/** An address or a dotted name, which breaks after an @ or at a dot, and inside a word only if that word fills a line. */
export const Breakable = ({ text }: { text: string }) => (
  <bdi className="wrap-anywhere">
    {text.split(/(?<=@)|(?=\.)/).map((part, index) => (
      <Fragment key={index}>
        {index > 0 && <wbr />}
        {part}
      </Fragment>
    ))}
  </bdi>
);
