import { expect, test } from 'vitest';
import { matchForIssue } from './narrowest-match';

const place = { scope: 'prod', platform: 'azure', region: 'westus2' };
const address = { check: 'metadata.private-ip', cause: 'unassigned' };
const keyed = (...keys) => keys.map((key) => ({ key }));

test('one node is matched by its scope and subject', () => {
  const findings = [{ ...address, subject: 'vm-1', key: '', labels: place }];
  const match = matchForIssue({ ...address, ...place, openFindings: 1 }, findings);
  expect(match).toEqual({ ...address, scope: 'prod', subject: 'vm-1' });
});

test('many nodes are matched by their cause and place', () => {
  expect(matchForIssue({ ...address, ...place, openFindings: 2 }, keyed('', ''))).toEqual({ ...address, ...place });
});

test('keys are listed only when all of them are known', () => {
  const pins = { check: 'drift.pins', subject: 'repo' };
  expect(matchForIssue({ ...pins, openFindings: 2 }, keyed('a', 'b'))).toEqual({ ...pins, key: ['a', 'b'] });
  expect(matchForIssue({ ...pins, openFindings: 3 }, keyed('a', 'b'))).toEqual(pins);
});

test('an issue of one unit covers no other unit, however large it is', () => {
  const units = { check: 'boot.units', cause: 'failed', ...place };
  const matchFor = (facet, ...keys) => matchForIssue({ ...units, facet, openFindings: 40 }, keyed(...keys));
  expect(matchFor('nginx.service', 'nginx.service')).toEqual({ ...units, key: 'nginx.service' });
  expect(matchFor('sshd@*.service', 'sshd@1.service')).toEqual({ ...units, key: 'sshd@*.service' });
  expect(matchFor('*.service', '3f9a1c0b.service')).toEqual({ ...units, key: ['3f9a1c0b.service'] });
});

test('a large hot loop is kept to its own field', () => {
  const loop = { check: 'controller.hot-loop', subject: 'east' };
  expect(matchForIssue({ ...loop, openFindings: 40 }, keyed('machinesets/x/a#bootImage'))).toEqual({
    ...loop,
    key: '*#bootImage',
  });
});
