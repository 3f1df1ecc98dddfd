import { clip } from '@/lib/base/text/wording';
import type { Severity } from '@/lib/contract/report/fields';
import type { ScanFinding } from '@/lib/contract/report/scan';
import { FormatError } from '../format';
import { pathOfUri, relativeTo } from './checkout';
import { digest, fitKey, fitLabel, ownLabels } from './identity';
import type { ArtifactLocation, Result, Rule, Run } from './sarif-log';

const NOT_FINDINGS = new Set(['pass', 'notApplicable', 'informational']);
const UNDECIDED = new Set(['review', 'open']);
const SEVERITY_OF_LEVEL = new Map<string, Severity>([
  ['error', 'critical'],
  ['note', 'info'],
  ['none', 'info'],
]);

/** Semgrep writes this for every result when it runs without an account. */
const NO_FINGERPRINT = 'requires login';
const POSITION = /\b(?:lines?|columns?|col)[ :]{1,2}\d+(?:-\d+)?|(?<=\.[a-z]{1,8}):\d+(?::\d+)?/gi;
const MAX_ROOTS = 16;
const MAX_PLACEHOLDERS = 16;

/** A rule's help can be a whole page, and each of its findings would repeat it. */
const HELP_LENGTH = 300;

/** The oldest version of each fingerprint, since a tool that adds a version keeps the old. */
function fingerprintOf(prints: Result['fingerprints']): string | undefined {
  const usable = Object.entries(prints ?? {}).filter(([, value]) => value && value !== NO_FINGERPRINT);
  const oldest = new Map<string, string>();
  for (const [name, value] of usable.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const family = name.replace(/\/v\d+$/, '');
    if (!oldest.has(family)) oldest.set(family, value);
  }
  // CodeQL puts a start column beside the hash of the line, and that moves.
  return oldest.get('primaryLocationLineHash') ?? (oldest.size > 0 ? JSON.stringify([...oldest]) : undefined);
}

function messageOf({ message }: Result, rule: Rule | undefined): string {
  const template = message.text ?? rule?.messageStrings?.[message.id ?? '']?.text;
  const values = message.arguments ?? [];
  if (!template) return clip([rule?.shortDescription?.text ?? message.id ?? '', ...values].join(' ').trim(), 2000);
  let left = MAX_PLACEHOLDERS;
  const fill = (placeholder: string, at: string) => (left-- > 0 ? clip(values[Number(at)] ?? placeholder, 200) : '');
  return clip((values.length > 0 ? template.replace(/\{(\d+)\}/g, fill) : template).trim(), 2000);
}

function severityOf(result: Result, rule: Rule | undefined): Severity {
  const statuses = (result.suppressions ?? []).map(({ status }) => status ?? 'accepted');
  const suppressed = statuses.length > 0 && statuses.every((status) => status === 'accepted');
  if (suppressed || UNDECIDED.has(result.kind ?? '')) return 'info';
  return SEVERITY_OF_LEVEL.get(result.level ?? rule?.defaultConfiguration?.level ?? '') ?? 'warning';
}

/** Follows a run's references to a file, and cuts the checkout's folder from its path. */
function pathsIn({ invocations, originalUriBaseIds, artifacts }: Run, checkout: string | undefined) {
  const roots = [
    ...Object.values(originalUriBaseIds ?? {}),
    ...(invocations ?? []).map((each) => each.workingDirectory),
  ]
    .flatMap((root) => (root?.uri?.startsWith('file:') ? pathOfUri(root.uri) : []))
    .slice(0, MAX_ROOTS)
    .sort((a, b) => b.length - a.length);
  return (location: ArtifactLocation | null | undefined) => {
    const uri = location?.uri ?? artifacts?.[location?.index ?? -1]?.location?.uri;
    return uri && relativeTo([...roots, checkout], pathOfUri(uri)).replace(/^\.\//, '');
  };
}

/** Follows a run's references from a result to its rule and its file. */
function resolverFor(run: Run, checkout: string | undefined) {
  const { tool } = run;
  const allRules = [tool.driver, ...(tool.extensions ?? [])].flatMap(({ rules }) => rules ?? []);
  const rulesById = new Map(allRules.map((rule) => [rule.id, rule]));
  const pathOf = pathsIn(run, checkout);

  return (result: Result) => {
    const component = tool.extensions?.[result.rule?.toolComponent?.index ?? -1] ?? tool.driver;
    const id = result.ruleId ?? result.rule?.id;
    const rule =
      component.rules?.[result.ruleIndex ?? result.rule?.index ?? -1] ?? (id ? rulesById.get(id) : undefined);

    const { physicalLocation: place, logicalLocations } = result.locations?.[0] ?? {};
    const file =
      pathOf(place?.artifactLocation) ?? logicalLocations?.[0]?.fullyQualifiedName ?? logicalLocations?.[0]?.name;
    // A tool may have no rules. But a lost rule would change the key, and the earlier finding would count as fixed.
    const [reference] = [result.ruleIndex, result.rule?.index].filter((index) => index !== undefined && index !== -1);
    if (!id && !rule && reference !== undefined && allRules.length > 0) {
      const which = file ? `A result in ${clip(file, 200)}` : 'A result';
      throw new FormatError(`${which} has no "ruleId", and the tool has no rule at its index, ${reference}.`);
    }
    const ruleId = id || rule?.id || 'result';
    return { result, rule, ruleId, file, line: place?.region?.startLine, foundFrom: pathOf(result.analysisTarget) };
  };
}

/** The paths of the artifacts that `isWanted` picks by their roles. */
const artifactsOf = (run: Run, checkout: string | undefined, isWanted: (roles: string[]) => boolean) => {
  const pathOf = pathsIn(run, checkout);
  return (run.artifacts ?? [])
    .filter(({ roles }) => isWanted(roles ?? []))
    .flatMap(({ location }) => pathOf(location)?.trim() ?? []);
};

/** What the runs show to have been read. `isTold` if each names all that it was to scan; no `files` for the checkout. */
export function filesReadBy(runs: Run[], findings: ScanFinding[], checkout?: string) {
  const targets = runs.map((run) => artifactsOf(run, checkout, (roles) => roles.includes('analysisTarget')));
  if (targets.flat().some((path) => path === '' || path === '.')) return { isTold: true };
  const isTold = targets.every((paths) => paths.length > 0);
  const mentioned = isTold
    ? []
    : [
        ...runs.flatMap((run) => artifactsOf(run, checkout, (roles) => roles.length === 0)),
        ...findings.flatMap(({ labels }) => labels?.file?.toString() ?? []),
      ];
  return { isTold, files: [...new Set([...targets.flat(), ...mentioned].filter(Boolean).map(fitLabel))] };
}

/** The findings of the runs of one check. A key is `RULE#HASH`, or `RULE@FILE#HASH`, and `-2` for a second alike. */
export function findingsOf(check: string, runs: Run[], checkout?: string): ScanFinding[] {
  const located = runs.flatMap((run) =>
    (run.results ?? [])
      .filter(({ kind, baselineState }) => !NOT_FINDINGS.has(kind ?? '') && baselineState !== 'absent')
      .map(resolverFor(run, checkout)),
  );
  const occurrences = new Map<string, number>();
  return located
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ result, rule, ruleId, file, line, foundFrom }) => {
      const message = messageOf(result, rule);
      const fingerprint = fingerprintOf(result.fingerprints);
      const mark = fingerprint ?? fingerprintOf(result.partialFingerprints) ?? message.replace(POSITION, '');
      const place = fingerprint ? undefined : file;
      const identity = `${ruleId}${place ? `@${place}` : ''}#${digest(ruleId, place, mark)}`;
      const occurrence = (occurrences.get(identity) ?? 0) + 1;
      occurrences.set(identity, occurrence);
      return {
        check,
        key: fitKey(occurrence > 1 ? `${identity}-${occurrence}` : identity),
        severity: severityOf(result, rule),
        summary: message || ruleId,
        location: file && (line ? `${file}:${line}` : file),
        remediation: [clip(rule?.help?.text ?? '', HELP_LENGTH), rule?.helpUri].filter(Boolean).join('\n') || undefined,
        labels: ownLabels({ rule: ruleId, file, analysis_target: foundFrom === file ? undefined : foundFrom }),
      };
    });
}
