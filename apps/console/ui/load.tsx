import type { ComponentChildren } from "preact";
import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import { LedgerError } from "../../../shared/index.ts";
import { RevisionContext } from "../session.ts";

export interface Loading<Value> {
  value?: Value;
  error?: unknown;
}

const failedLoads = new Set<() => void>();

/** Loads fail together when the connection drops, and some have no button of their own. So one press retries all. */
export function retryLoads(): void {
  for (const retry of failedLoads) retry();
}

/** Loads again when `inputs` change or anything is written. After a write, the old value stays until the new one comes. */
export function useLoad<Value>(load: () => Promise<Value>, inputs: unknown[] = []): Loading<Value> {
  const revision = useContext(RevisionContext);
  const subject = JSON.stringify(inputs);
  const [attempt, setAttempt] = useState(0);
  const [result, setResult] = useState<{ subject: string; value?: Value; error?: unknown }>();

  useEffect(() => {
    let current = true;
    load().then(
      (value) => current && setResult({ subject, value }),
      (error: unknown) => current && setResult({ subject, error }),
    );
    return () => {
      current = false;
    };
  }, [subject, revision, attempt]);

  useLayoutEffect(() => {
    const retry = () => {
      setResult(undefined);
      setAttempt((count) => count + 1);
    };
    if (result?.error) failedLoads.add(retry);
    return () => failedLoads.delete(retry);
  }, [result]);

  return result?.subject === subject ? result : {};
}

export function Loaded<Value>({
  from,
  children,
}: {
  from: Loading<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  if (from.error) return <Failure error={from.error} retry={retryLoads} />;
  if (from.value !== undefined) return <>{children(from.value)}</>;
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }) {
  return (
    <div class="notice bad" role="alert">
      <p>{messageOf(error)}</p>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof LedgerError && error.code === "unbalanced") return "Debits and credits must be equal.";
  return error.name === "OutcomeUnknownError"
    ? "The ledger did not answer. It is safe to try again."
    : withLineInWords(error.message);
}

/** `lines[0].debit` becomes "The debit of line 1". */
function withLineInWords(message: string): string {
  return message.replace(
    /^(?:\w+\.)?lines\[(\d+)\]\.(\w+)/,
    (_, row, name) => `The ${name} of line ${Number(row) + 1}`,
  );
}
