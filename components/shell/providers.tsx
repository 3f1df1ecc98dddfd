'use client';

import { ThemeProvider } from 'next-themes';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { useState, type CSSProperties, type ReactNode } from 'react';
import { Toaster } from 'sonner';
import { QueryClientProvider } from '@tanstack/react-query';
import { createQueryClient } from '@/components/api/query-client';
import { useLatestUrl } from './use-latest-url';
import { makeLinksWait } from './waiting-links';

// Radix's scroll lock takes the nonce for its style sheet from this variable of webpack's.
declare let __webpack_nonce__: string | undefined;
// eslint-disable-next-line @typescript-eslint/no-unused-vars
if (typeof document !== 'undefined') __webpack_nonce__ = document.querySelector<HTMLElement>('script[nonce]')?.nonce;

if (typeof window !== 'undefined') makeLinksWait();

const TOAST_COLOURS = {
  '--normal-bg': 'var(--surface)',
  '--normal-text': 'var(--ink)',
  '--normal-border': 'var(--edge)',
  fontFamily: 'inherit',
} as CSSProperties;

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }) {
  const [queryClient] = useState(createQueryClient);
  useLatestUrl();
  return (
    <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
      <QueryClientProvider client={queryClient}>
        <NuqsAdapter defaultOptions={{ history: 'push' }}>{children}</NuqsAdapter>
        <Toaster style={TOAST_COLOURS} />
      </QueryClientProvider>
    </ThemeProvider>
  );
}
