import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLabels } from './label-pairs';

test.each([
  ['scope=prod, region=westus2', ['scope=prod', 'region=westus2']],
  [' Region = West US 2; team = web ', ['Region = West US 2', 'team = web']],
  ['scope=,region=a', ['scope=', 'region=a']],
  ['teams=web, data', ['teams=web, data']],
  ['scope=prod,owner=cn=web,ou=teams', ['scope=prod', 'owner=cn=web,ou=teams']],
  ['my team=web', ['my team=web']],
  ['region', ['region']],
])('%j has the labels %j', (line, labels) => expect(splitLabels(line)).toEqual(labels));

test('labels that are joined in any usual way come apart as they were', () => {
  const label = fc.stringMatching(/^[a-z][\w./:-]{0,8}=[\w*.-]{1,6}( [\w.]{1,4})?$/);
  const separator = fc.constantFrom(',', ', ', ' ', '; ', ' , ');
  fc.assert(
    fc.property(fc.array(label, { minLength: 1, maxLength: 5 }), separator, (labels, between) => {
      expect(splitLabels(labels.join(between))).toEqual(labels);
    }),
    { seed: 1 },
  );
});
