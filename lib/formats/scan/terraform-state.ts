// Which state a plan is of. The file names neither its root nor its workspace.
import { digest } from './identity';
import { memberOf, resourcesOf } from './terraform-secrets';

const SAMPLE_SIZE = 12;
const MARK_LENGTH = 8;
const ENVIRONMENT_VARIABLES = ['environment', 'env', 'stage'];

const at = (value: unknown, ...path: string[]) => path.reduce(memberOf, value);

export const managedResourcesOf = (plan: unknown) =>
  [...resourcesOf(at(plan, 'prior_state', 'values', 'root_module'))].filter(
    (resource) => memberOf(resource, 'mode') === 'managed',
  );

/** An object's id outlasts a move, and differs from one environment to the next. */
function markOf(resource: unknown, values: unknown): string {
  const id = memberOf(values, 'arn') || memberOf(values, 'id');
  return digest(id ? [memberOf(resource, 'type'), id] : memberOf(resource, 'address')).slice(0, MARK_LENGTH);
}

/**
 * The lowest hashes of the objects that exist, most of which the next plan of the same state shares. A plan that lists
 * no resource at all could be of any state, and has no sample.
 */
export function sampleOf(plan: unknown): string | undefined {
  const rows = ['resource_changes', 'resource_drift'].flatMap((list) => (memberOf(plan, list) ?? []) as unknown[]);
  const existing = rows.filter((row) => at(row, 'change', 'before') !== null && at(row, 'change', 'after') !== null);
  const state = managedResourcesOf(plan);
  const marks =
    state.length > 0
      ? state.map((resource) => markOf(resource, memberOf(resource, 'values')))
      : existing.map((row) => markOf(row, at(row, 'change', 'before')));
  return state.length + rows.length > 0 ? [...new Set(marks)].sort().slice(0, SAMPLE_SIZE).join(' ') : undefined;
}

/** The value of the variable by which a root that serves several environments commonly tells them apart. */
export function environmentOf(plan: unknown): string | undefined {
  return ENVIRONMENT_VARIABLES.filter(
    (name) => !at(plan, 'configuration', 'root_module', 'variables', name, 'sensitive'),
  )
    .map((name) => at(plan, 'variables', name, 'value'))
    .find((value): value is string => typeof value === 'string' && /^[\w.-]{1,32}$/.test(value));
}
