import { expect, test } from 'vitest';
import { labelsOf, parametersOf } from './import-options';

test('one --label may give several labels', () => {
  const label = ['scope=prod,region=westus2', 'team=web'];
  expect(labelsOf(label)).toEqual({ scope: 'prod', region: 'westus2', team: 'web' });
  expect(parametersOf({ label }).map(([name]) => name)).toEqual(['label.scope', 'label.region', 'label.team']);
});
