import { href, type Params } from '@/components/ui/href';
import type { FieldError, ProblemBody } from '@/lib/contract/problem';
import { describeFields } from './field-names';

const TIMEOUT_MS = 15_000;

/** A refusal by the server, or, with a status of 0, no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors: FieldError[] = [],
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** What the server said about one field of a form. */
export const fieldError = (error: unknown, path: string) =>
  error instanceof ApiError ? error.errors.find((field) => field.path === path)?.message : undefined;

/** Returns a successful response, and otherwise throws an `ApiError`. */
export async function fetchOk(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new ApiError(0, 'The server did not answer.');
  });
  if (response.ok) return response;
  const problem: Partial<ProblemBody> = await response.json().catch(() => ({}));
  const detail = problem.errors?.length ? describeFields(problem.errors) : problem.detail;
  throw new ApiError(response.status, detail ?? `The server answered ${response.status}.`, problem.errors);
}

export async function request<Answer>(method: string, url: string, body?: unknown): Promise<Answer> {
  const response = await fetchOk(url, {
    method,
    headers: body === undefined ? undefined : { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return (response.status === 204 ? undefined : await response.json()) as Answer;
}

export const getText = async (path: string) =>
  (await fetchOk(`/api/v1${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS) })).text();

export const get = <Answer>(path: string, params?: Params) => request<Answer>('GET', href(`/api/v1${path}`, params));

export const send = <Answer>(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body?: unknown) =>
  request<Answer>(method, `/api/v1${path}`, body);
