import { z } from 'zod';
import { MAX_PAGE_SIZE, pageQuery, type Page } from '@/lib/contract/page';
import { faultSummaryQuery, periodQuery } from '@/lib/contract/regions';
import { columnsOf, csvChunks, type Item } from '@/lib/triage/export/csv';
import { readFaultFacts, readIssueFacts } from '@/lib/triage/export/issue-facts';
import { faultSummary, issueSummary } from '@/lib/triage/export/issue-summary';
import { fileAnswer } from '../answers';
import { parseQuery } from '../query';
import { route, type Route } from '../route';

const CSV = 'text/csv';
const MARKDOWN = 'text/markdown';

const CSV_LISTS = [
  '/issues',
  '/findings',
  '/regions',
  '/regions/history',
  '/nodes',
  '/boots',
  '/clusters',
  '/clusters/fields',
  '/allowlist',
];
/** Their rows change places as their state does, so between two pages one could be missed. Each is read at once. */
const RANKED_LISTS = ['/issues', '/regions', '/clusters', '/clusters/fields'];
const ALL_ROWS = 2 ** 30;
const NOT_COLUMNS = ['trend', 'nodeScope'];

function streamedAnswer(chunks: AsyncGenerator<string>, fileName: string, breakOff: (error: unknown) => void) {
  const { headers } = fileAnswer('', CSV, fileName);
  // Otherwise the server gives a stream that fails at once a length, and with that the look of a whole file.
  headers.set('transfer-encoding', 'chunked');
  let isCancelled = false;
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        try {
          const { done, value } = await chunks.next();
          if (done) controller.close();
          else controller.enqueue(Buffer.from(value));
        } catch (error) {
          // Not left to the stream, whose errors Hono prints to the console.
          if (!isCancelled) breakOff(error);
        }
      },
      cancel() {
        isCancelled = true;
      },
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers });
}

/** `PATH.csv` for the list at `PATH`: the same roles, filters and fields, and every page. */
function csvRouteOf(list: Route): Route {
  const filters = Object.entries(list.query?.shape ?? {}).filter(([name]) => !(name in pageQuery));
  const { items } = (list.response as z.ZodObject<{ items: z.ZodArray<z.ZodObject> }>).shape;
  const columns = columnsOf(Object.keys(items.element.shape).filter((field) => !NOT_COLUMNS.includes(field)));
  return route({
    method: 'get',
    path: `${list.path}.csv`,
    summary: `Export all of ${list.path} as CSV`,
    permission: list.permission,
    query: z.object(Object.fromEntries(filters)),
    extraQuery: list.extraQuery,
    download: [CSV],
    async handle(call) {
      // By the list's own schema, which may have rules that span its fields.
      const query = parseQuery(list, call.parameters).query as object;
      const limit = RANKED_LISTS.includes(list.path) ? ALL_ROWS : MAX_PAGE_SIZE;
      const readPage = (cursor?: string) =>
        list.handle({ ...call, query: { ...query, limit, cursor } }) as Promise<Page<Item>>;
      // The first page is read before answering, so that a refusal still has its status.
      const chunks = csvChunks(columns, await readPage(), readPage);
      const day = new Date(call.services.now).toISOString().slice(0, 10);
      return streamedAnswer(chunks, `bootwatch${list.path.replaceAll('/', '-')}-${day}.csv`, call.breakOff);
    },
  });
}

export const csvRoutesOf = (routes: Route[]) =>
  routes.filter(({ method, path }) => method === 'get' && CSV_LISTS.includes(path)).map(csvRouteOf);

export const summaryRoutes = [
  route({
    method: 'get',
    path: '/issues/{id}/summary',
    summary: 'Summarise an issue in Markdown, for a ticket',
    permission: 'read',
    query: periodQuery,
    download: [MARKDOWN],
    async handle({ services, id, query }) {
      const facts = await readIssueFacts(services, id, query);
      return fileAnswer(issueSummary(facts), MARKDOWN, `bootwatch-issue-${facts.issue.id}.md`);
    },
  }),
  route({
    method: 'get',
    path: '/regions/summary',
    summary: 'Summarise a fault of metadata in Markdown, whether or not it has an issue',
    permission: 'read',
    query: faultSummaryQuery,
    download: [MARKDOWN],
    async handle({ services, query }) {
      const summary = faultSummary(await readFaultFacts(services, query));
      return fileAnswer(summary, MARKDOWN, `bootwatch-${query.check}-${query.cause}.md`);
    },
  }),
];
