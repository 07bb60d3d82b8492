import { useEffect, useId, useRef, useState } from "preact/hooks";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { useForm } from "../../ui/form.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Money } from "../../ui/text.tsx";

const MATCHES_SHOWN = 6;
const TYPING_PAUSE_MS = 200;

export function usePayer(code: string) {
  const { payers } = useSession().book.billing;
  return useLoad(async () => {
    for await (const payer of payers.list({ search: code })) {
      if (payer.code === code) return { ...payer, ...(await payers.balance(code)) };
    }
    throw new Error(`No payer has the code ${code}.`);
  }, [code]);
}

export function PayerLink({ code, name }: { code: string; name?: string }) {
  return <a href={linkTo("fees/payers", { payer: code })}>{name ?? code}</a>;
}

export function NamedPayerLink({ code }: { code: string }) {
  return <PayerLink code={code} name={usePayer(code).value?.name} />;
}

/** The form's `payer`, picked by search, since a school has thousands. */
export function PayerField() {
  const { values, set } = useForm();
  const box = useRef<HTMLDivElement>(null);
  const picked = useRef(false);
  // The control that had the focus is gone after a pick.
  useEffect(() => {
    if (picked.current) box.current?.querySelector<HTMLElement>("input, button")?.focus();
  }, [values.payer]);
  const pick = (payer: string) => {
    picked.current = true;
    set({ payer, invoice: "" });
  };
  return <div ref={box}>{values.payer ? <Chosen code={values.payer} pick={pick} /> : <Search pick={pick} />}</div>;
}

function Chosen({ code, pick }: { code: string; pick(code: string): void }) {
  return (
    <div class="notice">
      <Loaded from={usePayer(code)}>
        {({ name, due }) => (
          <p>
            <strong>{name}</strong> ({code}) owes <Money of={due} />
          </p>
        )}
      </Loaded>
      <button type="button" onClick={() => pick("")}>
        Change
      </button>
    </div>
  );
}

function Search({ pick }: { pick(code: string): void }) {
  const { book } = useSession();
  const id = useId();
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const matches = useLoad(
    async () => (search ? book.billing.payers.list({ search, limit: MATCHES_SHOWN }).page() : null),
    [search],
  );
  return (
    <div class="field">
      <label for={id}>Payer</label>
      <input
        id={id}
        type="search"
        autocomplete="off"
        placeholder="Search by name, code or phone"
        ref={(input) => input?.setCustomValidity("Search for a payer, and pick one.")}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      {search && (
        <Loaded from={matches}>
          {(page) => (
            <div class="matches">
              {page?.items.map(({ code, name, phone }) => (
                <button type="button" onClick={() => pick(code)}>
                  {name} <small>{[code, phone].filter(Boolean).join(" · ")}</small>
                </button>
              ))}
              <small role="status">
                {page?.items.length === 0 && "No payer matches."}
                {page?.next && "There are more. Keep typing."}
              </small>
            </div>
          )}
        </Loaded>
      )}
    </div>
  );
}
