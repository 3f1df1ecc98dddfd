// What is meant to have changed in the answers about storage format 1's data, and what its migrations had to work out.
import { expect } from 'vitest';
import { apiOf } from './api';
import { allOf } from './busy-installation';

export const without = (item, fields = []) =>
  Object.fromEntries(Object.entries(item).filter(([name]) => !fields.includes(name)));

// The release had one issue for all of a region's failed units. Each unit now has its own.
const isOfUnits = ({ check }) => check === 'boot.units';

// The release took any SARIF run for a whole one. A run that names no files must now say so, or it fixes nothing.
export const asWholeRun = (fix) => (fix.format === 'sarif' ? { ...fix, query: { ...fix.query, checks: 'Lint' } } : fix);

// The release left `openedAt` behind when an older report arrived, so an issue that had never ended seemed to be back.
const withoutFalseReturn = (issue, lists) =>
  lists[`/issues/${issue.id}/events`].some(({ type }) => type === 'reopened')
    ? issue
    : { ...issue, openedAt: issue.firstSeen };

// The release left a resolved fight saying that the wrong value was in place.
const asEnded = (finding) =>
  finding.check === 'controller.hot-loop' && finding.resolution
    ? {
        ...finding,
        summary: expect.stringContaining('is closed'),
        evidence: without(finding.evidence, ['value', 'gaveUp']),
      }
    : finding;

async function expectUnitsToKeepTheirTriage(server, lists) {
  const api = apiOf(server);
  const commentsIn = (events) => events.filter(({ type }) => type === 'commented').map((each) => without(each, ['id']));
  const now = new Map((await allOf(server, '/findings?check=boot.units')).map(({ id, issueId }) => [id, issueId]));
  const findings = lists['/findings'].filter(isOfUnits);
  expect(findings).not.toEqual([]);
  for (const { id, issueId } of findings) {
    const { status, ack, assignee } = lists['/issues'].find((issue) => issue.id === issueId);
    expect(await api.get(`/issues/${now.get(id)}`)).toMatchObject({ status, ack, assignee });
    const events = await allOf(server, `/issues/${now.get(id)}/events`);
    expect(commentsIn(events)).toMatchObject(commentsIn(lists[`/issues/${issueId}/events`]));
  }
}

/** The release kept no causes by day, and no record of fixes but its findings and timelines. */
async function expectHistoryToBeTold(server, { lists }) {
  const api = apiOf(server);
  const place = { scope: 'prod', platform: 'azure', region: 'eastus2' };
  const { id, firstSeen, lastSeen, openFindings } = lists['/issues'].find(
    ({ check, scope, region }) => check === 'metadata.private-ip' && scope === place.scope && region === place.region,
  );
  const period = { from: firstSeen, to: lastSeen };
  const { spells } = await api.only('/regions/heatmap', { ...place, ...period });
  expect(spells.map(({ state }) => state)).toEqual(['recovered', 'recovered', 'open']);
  expect(await api.only('/regions', { ...place, ...period })).toMatchObject({ wrong: openFindings });
  const { text } = await api.call('GET', `/issues/${id}/summary`);
  expect(text).toMatch(/wrong in 5 of 9 regions.* on and off since[^]*stored without their causes/);
}

export const FORMAT_1 = {
  isReplaced: (path, item, lists) =>
    path === '/issues'
      ? isOfUnits(item)
      : lists['/issues'].some((issue) => isOfUnits(issue) && path === `/issues/${issue.id}/events`),
  asToday(path, item, lists) {
    if (path === '/issues') return withoutFalseReturn(item, lists);
    return isOfUnits(item) ? without(item, ['issueId']) : asEnded(item);
  },
  asFix: asWholeRun,
  async expectMigrated(server, expected) {
    await expectUnitsToKeepTheirTriage(server, expected.lists);
    await expectHistoryToBeTold(server, expected);
    const fields = await apiOf(server).items('/clusters/fields');
    expect(fields.find(({ state }) => state === 'opted-out').version).toBe('4.20.4');
  },
  log: /"ingest of disabled".*some tokens are suspended/,
};
