import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { LedgerError, OutcomeUnknownError } from "../../../shared/index.ts";
import { useSession } from "../session.ts";
import { Failure, retryLoads } from "./load.tsx";

/** What has been typed, by field name. */
export type Values = Record<string, string>;

interface FormState {
  values: Values;
  set(changes: Values): void;
  /** Says why a field has nothing to choose from. */
  setLoadError(error: unknown): void;
}

const FormContext = createContext<FormState>({ values: {}, set() {}, setLoadError() {} });
export const useForm = () => useContext(FormContext);

interface FormProps {
  /** Tells this form from others in the book, such as `void:123`. */
  id: string;
  initial?: Values;
  action: string;
  danger?: boolean;
  /** Something must happen before it can be submitted. */
  disabled?: boolean;
  /** Makes the write with the key given, and returns what to tell the user. */
  submit(values: Values, key: string): Promise<string>;
  onDone?(): void;
  children?: ComponentChildren;
}

/**
 * Writes once. The key and the values are stored before the request leaves and until its outcome is known, so after a
 * double click, a lost answer or a reload, submitting again is the same write.
 */
export function Form({ id, initial = {}, action, danger, disabled, submit, onDone, children }: FormProps) {
  const { book, done } = useSession();
  const slot = `onceledger:${book.id}:${id}`;
  const [unfinished] = useState(() => readPending(slot));
  const [values, setValues] = useState(unfinished?.values ?? initial);
  const [error, setError] = useState<unknown>();
  const [loadError, setLoadError] = useState<unknown>();
  const [busy, setBusy] = useState(false);
  const key = useRef(unfinished?.key ?? crypto.randomUUID());
  const inDoubt = useRef(Boolean(unfinished));
  const sending = useRef(false);
  const form = useRef<HTMLFormElement>(null);
  const set = (changes: Values) => setValues((earlier) => ({ ...earlier, ...changes }));

  // A dialog would start on its Close button. It may open after this form is drawn, or be open already.
  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLElement>("dialog :is(input, select)");
    first?.setAttribute("autofocus", "");
    first?.focus({ preventScroll: true });
  }, []);

  async function send(event: Event) {
    event.preventDefault();
    if (sending.current) return;
    sending.current = true;
    setBusy(true);
    setError(undefined);
    // A secret must not be left in the browser's storage.
    const kept = Object.fromEntries(Object.entries(values).filter(([name]) => !/secret|token/.test(name)));
    sessionStorage.setItem(slot, JSON.stringify({ key: key.current, values: kept }));
    try {
      finish(await submit(values, key.current));
    } catch (failure) {
      if (inDoubt.current && failure instanceof LedgerError && failure.code === "key_conflict") {
        finish("This had already been saved, with the values first sent. Your changes were not.");
      } else {
        inDoubt.current ||= failure instanceof OutcomeUnknownError;
        if (!inDoubt.current) sessionStorage.removeItem(slot);
        setError(inFormsWords(failure, event.target as HTMLFormElement));
      }
    }
    sending.current = false;
    setBusy(false);
  }

  function finish(message: string) {
    sessionStorage.removeItem(slot);
    inDoubt.current = false;
    // A dialog closes and takes its key along. A form that stays starts afresh.
    if (onDone) onDone();
    else key.current = crypto.randomUUID();
    done(message);
  }

  return (
    <FormContext.Provider value={{ values, set, setLoadError }}>
      <form ref={form} onSubmit={send}>
        {unfinished && inDoubt.current && (
          <p class="notice warn">
            This was interrupted and may have been saved. Submit it again: it cannot be saved twice.
          </p>
        )}
        {children}
        {loadError ? <Failure error={loadError} retry={retryLoads} /> : null}
        {error ? <Failure error={error} /> : null}
        <div class="actions">
          <button type="submit" class={danger ? "danger" : "primary"} disabled={disabled} aria-disabled={busy}>
            {busy ? "Saving…" : action}
          </button>
        </div>
      </form>
    </FormContext.Provider>
  );
}

/** The API begins a refusal with its own name for the field at fault. A person knows the field by its label. */
function inFormsWords(failure: unknown, form: HTMLFormElement): unknown {
  if (!(failure instanceof LedgerError && failure.field && failure.message.startsWith(`${failure.field} `)))
    return failure;
  const name = failure.field.split(".").at(-1) ?? "";
  const label = form.querySelector<HTMLInputElement>(`[data-field="${CSS.escape(name)}"]`)?.labels?.[0]?.textContent;
  return label ? new Error(`“${label}”${failure.message.slice(failure.field.length)}`) : failure;
}

function readPending(slot: string): { key: string; values: Values } | null {
  return JSON.parse(sessionStorage.getItem(slot) ?? "null");
}
