import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { Account } from "../../../shared/index.ts";
import { setParams, useRoute } from "../route.ts";
import { useSession } from "../session.ts";
import { useForm } from "./form.tsx";
import { useLoad } from "./load.tsx";

export type Choices = [value: string, label: string][];

interface FieldProps {
  name: string;
  label: string;
  /** `money` is text for parseMoney, and `checkbox` is "yes" or "". Left out with `choices`. */
  type?: "text" | "date" | "money" | "number" | "password" | "search" | "checkbox";
  choices?: Choices;
  optional?: boolean;
  hint?: ComponentChildren;
  /** For a field in a row of like fields, whose column says what it is. */
  hideLabel?: boolean;
}

interface ControlProps extends FieldProps {
  value: string;
  onValue(value: string): void;
  /** Reports each keystroke, and not only a finished change. */
  live: boolean;
}

function Control({
  name,
  label,
  type = "text",
  choices,
  optional,
  hint,
  hideLabel,
  value,
  onValue,
  live,
}: ControlProps) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  // A default no longer shows once someone has typed, and a link or the back button may change it.
  useEffect(() => {
    if (!live && input.current && input.current.value !== value) input.current.value = value;
  }, [live, value]);
  const common = {
    id,
    "data-field": name,
    required: !optional && type !== "checkbox",
    "aria-describedby": hint ? `${id}-hint` : undefined,
  };
  const report = ({ currentTarget }: { currentTarget: { value: string } }) => onValue(currentTarget.value);
  return (
    <div class={`field ${type}`}>
      <label for={id} class={hideLabel ? "unseen" : undefined}>
        {label}
      </label>
      {choices ? (
        <select {...common} value={value} onChange={report}>
          {!choices.some(([choice]) => choice === value) && <option value={value}>{value}</option>}
          {choices.map(([choice, text]) => (
            <option value={choice}>{text}</option>
          ))}
        </select>
      ) : type === "checkbox" ? (
        <input
          {...common}
          type="checkbox"
          checked={value === "yes"}
          onChange={(event) => onValue(event.currentTarget.checked ? "yes" : "")}
        />
      ) : (
        <input
          {...common}
          ref={input}
          // Preact types each kind of input apart.
          type={(type === "money" ? "text" : type) as "text"}
          inputMode={type === "money" ? "decimal" : undefined}
          autocomplete="off"
          {...(live ? { value, onInput: report } : { defaultValue: value, onChange: report })}
        />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** A field of the enclosing Form. */
export function Field(props: FieldProps) {
  const { values, set } = useForm();
  return <Control {...props} live value={values[props.name] ?? ""} onValue={(value) => set({ [props.name]: value })} />;
}

/** A field whose value is a parameter of the address. */
export function Filter({ fallback = "", ...props }: FieldProps & { fallback?: string }) {
  const value = useRoute().params.get(props.name) ?? fallback;
  return (
    <Control {...props} optional live={false} value={value} onValue={(next) => setParams({ [props.name]: next })} />
  );
}

/** Empty until it loads. A failure shows in the enclosing Form, which could not be filled in without it. */
export function useOptions<Option>(load: () => Promise<Option[]>, inputs?: unknown[]): Option[] {
  const { setLoadError } = useForm();
  const { value = [], error } = useLoad(load, inputs);
  useEffect(() => {
    if (!error) return;
    setLoadError(error);
    return () => setLoadError(undefined);
  }, [error]);
  return value;
}

/** By default, the accounts that a person may post to. */
export function useAccountChoices(suits = (account: Account) => !account.archived && !account.managed_as): Choices {
  const { book } = useSession();
  return useOptions(() => book.accounts.list({ include_archived: true, limit: 1000 }).toArray())
    .filter(suits)
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ code, name }) => [code, name]);
}

/** Gives an account's name from its code. */
export function useAccountNames(): (code: string) => string {
  const names = new Map(useAccountChoices(() => true));
  return (code) => names.get(code) ?? code;
}
