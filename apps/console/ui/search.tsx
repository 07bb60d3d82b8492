import { useEffect, useId, useRef, useState } from "preact/hooks";
import { type Denomination, MoneyError, parseMoney } from "../../../shared/index.ts";
import { abs } from "../../../shared/money/arithmetic.ts";
import { linkWith, useRoute } from "../route.ts";
import { useSession } from "../session.ts";
import { FieldNotes, notesOf } from "./control.tsx";
import { type Choices, Filter, useField } from "./fields.tsx";
import type { Values } from "./form.tsx";
import { Loaded, useLoad } from "./load.tsx";

const MATCHES_SHOWN = 8;
const TYPING_PAUSE_MS = 200;

interface SearchFieldProps {
  name: string;
  label: string;
  /** Also asked for a value that the form opens on, to learn its label. */
  search(text: string): Promise<Choices>;
  optional?: boolean;
  hint?: string;
  placeholder?: string;
  onChange?(value: string, values: Values): Values | undefined;
}

/** Picks one of many. */
export function SearchField({ name, label, search, optional, hint, placeholder, onChange }: SearchFieldProps) {
  const { value, onValue, fault } = useField(name, onChange);
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [sought, setSought] = useState("");
  const [picked, setPicked] = useState<Choices[number]>();
  useEffect(() => {
    const timer = setTimeout(() => setSought(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const query = value ? (picked?.[0] === value ? "" : value) : sought;
  const matches = useLoad(async () => (query ? search(query) : []), [query]);
  const chosen = [picked, ...(matches.value ?? [])].find((choice) => choice?.[0] === value)?.[1] ?? value;
  useEffect(() => {
    input.current?.setCustomValidity(!value && (typed || !optional) ? "Search, and pick one of the matches." : "");
  }, [value, typed, optional]);

  function pick(choice: Choices[number]) {
    setPicked(choice);
    setTyped("");
    onValue(choice[0]);
    input.current?.focus();
  }

  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        {...notesOf(id, { hint, fault })}
        id={id}
        ref={input}
        data-field={name}
        type="search"
        autocomplete="off"
        placeholder={placeholder ?? "Type to search"}
        value={value ? chosen : typed}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          if (value) onValue("");
        }}
      />
      {!value && sought && (
        <Loaded from={matches}>
          {(choices) => (
            <div class="matches">
              {choices.slice(0, MATCHES_SHOWN).map((choice) => (
                <button type="button" onClick={() => pick(choice)}>
                  {choice[1]}
                </button>
              ))}
              <small role="status">
                {choices.length === 0 && "Nothing matches."}
                {choices.length > MATCHES_SHOWN && "There are more. Keep typing."}
              </small>
            </div>
          )}
        </Loaded>
      )}
      <FieldNotes id={id} hint={hint} fault={fault} />
    </div>
  );
}

interface FilterProps {
  label?: string;
  placeholder?: string;
  /** An amount is in this account's currency, and otherwise in the book's. */
  account?: string;
}

/** One box for words or an amount. A bare number is an amount, unless it is put in quotes. */
export function SearchFilter({ label = "Search", placeholder = "Name, number or amount", account }: FilterProps) {
  const typed = useRoute().params.get("search");
  const asText = useSearch(account).amount !== undefined && (
    <>
      Taken as an amount. <a href={linkWith({ search: `"${typed?.trim()}"` })}>Find it as text</a>
    </>
  );
  return <Filter name="search" label={label} type="search" placeholder={placeholder} hint={asText} />;
}

/** What the SearchFilter asks for, as a list's filter. */
export function useSearch(account?: string): { search?: string; amount?: bigint } {
  const { denominationOf } = useSession();
  const typed = useRoute().params.get("search")?.trim() ?? "";
  const amount = amountIn(typed, denominationOf(account));
  if (amount) return { amount };
  const search = typed.replace(/^["“](.*)["”]$/, "$1").trim();
  return search ? { search } : {};
}

/** A leading zero, or ten digits in a row, is a document's or a phone's number. */
function amountIn(text: string, denomination: Denomination): bigint | undefined {
  if (/^0\d|^\+|\d{10}/.test(text)) return undefined;
  try {
    const amount = parseMoney(text, denomination);
    return abs(amount);
  } catch (error) {
    if (error instanceof MoneyError) return undefined;
    throw error;
  }
}
