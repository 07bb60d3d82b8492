export interface Post {
  headers: Record<string, string>;
  body: string | URLSearchParams;
  timeout_seconds: number;
}

export type Posted = { response: Response } | { problem: string; mayHaveArrived: boolean };

/** Sends once and follows no redirect. The runtime's own errors can quote the URL or a header, so none is passed on. */
export async function post(url: string | URL, { headers, body, timeout_seconds }: Post): Promise<Posted> {
  const signal = AbortSignal.timeout(timeout_seconds * 1000);
  try {
    return { response: await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" }) };
  } catch (error) {
    if (signal.aborted) return { problem: `did not answer in ${timeout_seconds} seconds.`, mayHaveArrived: true };
    if (neverConnected(error)) return { problem: "could not be reached.", mayHaveArrived: false };
    return { problem: "dropped the connection.", mayHaveArrived: true };
  }
}

/** Deno's words for a failure of DNS, TCP or TLS. Should they change, the error counts as the more cautious kind. */
function neverConnected(error: unknown): boolean {
  return error instanceof Error && `${error.message} ${error.cause}`.includes("client error (Connect)");
}
