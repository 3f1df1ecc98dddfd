import { href, type Params } from '@/components/ui/href';
import { IDEMPOTENCY_HEADER } from '@/lib/contract/idempotency';
import type { FieldError, ProblemBody } from '@/lib/contract/problem';
import { digestOf } from './digest';
import { describeFields } from './field-names';
import { forgetKey, joinOrStart, keyOf } from './idempotency';
import { beginAction } from './last-action';

const TIMEOUT_MS = 15_000;
const RETRY_AFTER_MS = [500, 1500];

/** A refusal by the server, or, with a status of 0, no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors: FieldError[] = [],
    readonly problem: Partial<ProblemBody> = {},
  ) {
    super(message);
  }
}

/** A change that the server may have made, though no answer says so. */
class Unconfirmed extends ApiError {}

export const mayBeSaved = (error: unknown) => error instanceof Unconfirmed;

/** Puts a sentence such as "The entry was not deleted." before the reason, unless that may be untrue. */
export const failureOf = (notDone: string, error: Error) =>
  mayBeSaved(error) ? error.message : `${notDone} ${error.message}`;

/** What someone else has made of the thing, if that is why a change was refused. */
export const conflictOf = <Thing>(error: unknown) =>
  error instanceof ApiError ? (error.problem.current as Thing | undefined) : undefined;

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
  // The sign-in library gives a `message`.
  const problem: Partial<ProblemBody> & { message?: string } = await response.json().catch(() => ({}));
  const detail = problem.errors?.length ? describeFields(problem.errors) : (problem.detail ?? problem.message);
  throw new ApiError(response.status, detail ?? `The server answered ${response.status}.`, problem.errors, problem);
}

/** A file's bytes are sent untouched, and have no time limit. Any other body is sent as JSON. */
export async function request<Answer>(method: string, url: string, body?: unknown, headers = {}): Promise<Answer> {
  const isFile = body instanceof ArrayBuffer;
  const response = await fetchOk(url, {
    method,
    headers: body === undefined || isFile ? headers : { ...headers, 'content-type': 'application/json' },
    body: isFile ? body : JSON.stringify(body),
    signal: isFile ? undefined : AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status === 204) return undefined as Answer;
  return response.json().catch(() => {
    throw new ApiError(0, 'The server’s answer was cut off.');
  });
}

export const getText = async (path: string) =>
  (await fetchOk(`/api/v1${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS) })).text();

export const get = <Answer>(path: string, params?: Params) => request<Answer>('GET', href(`/api/v1${path}`, params));

/** A POST that changes nothing, such as a preview. */
export const ask = <Answer>(path: string, body: unknown) => request<Answer>('POST', `/api/v1${path}`, body);

type Method = 'POST' | 'PUT' | 'PATCH' | 'DELETE';

const leavesDoubt = ({ status, problem }: ApiError) => [0, 502, 503, 504].includes(status) || problem.isUnderWay;

/**
 * Sends a change so that it is made once, however often it is clicked or retried. It leaves Undo alone, for a change
 * that is given to `withUndo`.
 */
export function sendOnce<Answer>(method: Method, path: string, body?: unknown) {
  const change = JSON.stringify([method, path, body instanceof ArrayBuffer ? digestOf(body) : body]);
  return joinOrStart(change, async () => {
    const headers = { [IDEMPOTENCY_HEADER]: `"${keyOf(change)}"` };
    for (let attempt = 0; ; attempt++) {
      try {
        const answer = await request<Answer>(method, `/api/v1${path}`, body, headers);
        forgetKey(change);
        return answer;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 410) {
          forgetKey(change);
          throw new Unconfirmed(error.status, error.message);
        }
        if (!leavesDoubt(error)) throw error;
        const wait = RETRY_AFTER_MS[attempt];
        if (wait === undefined)
          throw new Unconfirmed(
            error.status,
            `${error.message} This may have been saved, and it is safe to try again.`,
          );
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    }
  });
}

/** Sends a change that cannot be undone. */
export function send<Answer>(method: Method, path: string, body?: unknown) {
  beginAction();
  return sendOnce<Answer>(method, path, body);
}
