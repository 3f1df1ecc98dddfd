// The readers that formats share, and the files that people write by hand.
import fc from 'fast-check';
import { expect } from 'vitest';
import { decodeText, UndecodableText } from '@/lib/base/text/decode';
import { splitJsonValues } from '@/lib/base/text/json-values';
import { entryInput } from '@/lib/contract/allowlist';
import { ALLOWLIST_FORMATS } from '@/lib/contract/allowlist-files';
import { compileMatch } from '@/lib/contract/match';
import { report } from '@/lib/contract/report';
import { aScanReport } from '@/lib/contract/report/reports.testkit';
import { readAllowlistFile, writeAllowlistFile } from '@/lib/formats/allowlist';
import { FormatError, UnfinishedFile } from '@/lib/formats/format';
import { bytes } from '@/lib/formats/format.testkit';
import { parsePath, pointerTo, valueAt } from '@/lib/formats/kubernetes/path';
import { readYamlDocuments } from '@/lib/formats/read/yaml';
import { scanPins } from '@/lib/senders/pins';
import { readPinConfig } from '@/lib/senders/pins/config';
import { planIn } from '@/lib/senders/watcher/config';
import { damagedFile, damagedText } from './mutate.testkit';
import { fuzz } from './run.testkit';
import { fixture, textAndValue } from './samples.testkit';

const refusals = [FormatError, UnfinishedFile];
const yamlFile = (samples) => damagedFile(samples, { yaml: true });

fuzz(
  'text decoding',
  fc.oneof(damagedFile(['zürich 😀\nline two\n']), fc.uint8Array()),
  (file) =>
    expect(decodeText(file)).toSatisfy((text) => text.isWellFormed() && text === decodeText(file, { lossy: true })),
  { refusals: [UndecodableText] },
);

const JSON_TEXTS = ['{"a": [1, "\\"]"]}\n{"b": null}\n7\n', '[\n {\n  "a": {}\n },\n "b"\n]'];
fuzz('JSON splitting', fc.tuple(damagedText(JSON_TEXTS), fc.boolean()), ([text, unwrapArrays]) => {
  const lines = [...splitJsonValues(text, { unwrapArrays })].map(({ line }) => line);
  const last = text.split('\n').length;
  expect(lines.every((line, index) => line >= (lines[index - 1] ?? 1) && line <= last)).toBe(true);
});

const YAML_TEXT = 'base: &a {b: 1, c: [x, "y\\n"]}\nd:\n  <<: *a\n  e: |\n    text\n---\n- ? f\n  : !!str 1\n';
fuzz('YAML', damagedFile([YAML_TEXT]), (file) => JSON.stringify(readYamlDocuments(file)), { refusals, runs: 200 });

const ALLOWLISTS = { bootwatch: 'allowlist.yaml', osism: 'osism-allowlist.yml', kola: 'kola-denylist.yaml' };
for (const format of ALLOWLIST_FORMATS) {
  const files = yamlFile(textAndValue(`formats/allowlist/fixtures/${ALLOWLISTS[format]}`));
  const read = (file) => {
    const { entries } = readAllowlistFile(file);
    for (const entry of entries) compileMatch(entryInput.strip().parse(entry).match);
    // Not left to count as a refusal.
    expect(() => readAllowlistFile(bytes(writeAllowlistFile(entries)))).not.toThrow();
  };
  fuzz(`an allowlist in the format ${format}`, files, read, { refusals, runs: 200 });
}

const PINS = textAndValue('senders/pins/fixtures/pins.yml');
const TEMPLATES = [
  fixture('senders/pins/fixtures/images.yml.j2'),
  `- when:\n    - versions.proxy is defined\n  a: "{{ versions.get('cache', versions[x ~ 'y']) | d({'a': [1]}) }}"\n{% raw %}{{ {% endraw %}{# c #}`,
  `{% set v = (lookup('vars', 'versions') | d({})) %}{% include ['a.j2'] ignore missing %}{{ v.cache ~ hostvars[h].versions.proxy }}`,
];

function scan(pins, template) {
  const readers = [{ path: 'a.j2', bytes: bytes(template) }];
  const { check, findings } = scanPins({
    pins: { path: 'p.yml', bytes: bytes(pins) },
    section: 'docker_images',
    readers,
    findIncluded: () => readers,
    variable: 'versions',
  });
  report.parse(aScanReport({ checks: [check], findings }));
  if (check.status === 'failed') throw new FormatError(check.message);
}
fuzz('a pin file', yamlFile(PINS), (file) => scan(file, TEMPLATES[0]), { refusals });
fuzz('a Jinja template', damagedFile(TEMPLATES), (file) => scan(PINS[0], file), { refusals });

const PIN_CONFIG = { pins: 'p.yml', section: 'images', readers: ['a/*.j2'], variable: 'a.b', subject: 's', check: 'c' };
fuzz("the pin scanner's config", yamlFile([PIN_CONFIG]), readPinConfig, { refusals });

const PATHS = ['.spec.containers[name=app].ports[0]', `metadata.labels["a.b/c"]['d']`];
const WATCH = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'n', name: 'web', fields: PATHS };
const WATCHER_CONFIG = { openshift: false, allOperators: true, watch: [WATCH] };
fuzz("the watcher's config", yamlFile([WATCHER_CONFIG]), planIn, { refusals: [Error, ...refusals] });

const OBJECT = { spec: { containers: [{ name: 'app', ports: [80] }] }, metadata: { labels: { 'a.b/c': 'x' } } };
fuzz('a field path', damagedText(PATHS), (text) => {
  const path = parsePath(text) ?? [];
  expect(pointerTo(OBJECT, path)).toMatch(/^(\/|$)/);
  expect(typeof valueAt(OBJECT, ...path)).not.toBe('function');
});
