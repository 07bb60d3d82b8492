import type { ComponentChildren } from "preact";
import { useForm, type Values } from "../../ui/form.tsx";

// A form holds a list as its length, under the list's name, and each row's fields with the row's number, from 0, after them.

export const rowNumbers = (values: Values, list: string) =>
  Array.from({ length: Number(values[list] ?? 0) }, (_, index) => index);

export function rowsAsValues(list: string, rows: Values[]): Values {
  const fields = rows.flatMap((row, index) => Object.entries(row).map(([name, value]) => [name + index, value]));
  return { [list]: String(rows.length), ...Object.fromEntries(fields) };
}

interface RowsProps {
  list: string;
  /** What one row is called. */
  noun: string;
  /** The names of a row's fields, without its number. */
  fields: string[];
  least?: number;
  children(row: number): ComponentChildren;
}

export function Rows({ list, noun, fields, least = 0, children }: RowsProps) {
  const { values, set } = useForm();
  const numbers = rowNumbers(values, list);
  const rows = numbers.map((row) => Object.fromEntries(fields.map((name) => [name, values[name + row] ?? ""])));
  const blank = Object.fromEntries(fields.map((name) => [name, ""]));
  return (
    <>
      {numbers.map((row) => (
        <div class="row fee-row" key={row}>
          {children(row)}
          {rows.length > least && (
            <button
              type="button"
              class="quiet"
              aria-label={`Remove ${noun} ${row + 1}`}
              onClick={() => set(rowsAsValues(list, rows.toSpliced(row, 1)))}
            >
              Remove
            </button>
          )}
        </div>
      ))}
      <div>
        <button type="button" onClick={() => set(rowsAsValues(list, [...rows, blank]))}>
          Add {/^[aeiou]/.test(noun) ? "an" : "a"} {noun}
        </button>
      </div>
    </>
  );
}
