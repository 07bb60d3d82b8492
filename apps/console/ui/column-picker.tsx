import { useId } from "preact/hooks";
import { type Outline, type Plan, type Problem, TableError } from "../../../shared/index.ts";
import type { TableOptions } from "../../../shared/tables/columns.ts";
import type { Choices } from "./fields.tsx";
import type { Values } from "./form.tsx";
import { Table } from "./table.tsx";

/** What a person has said about how to read a file. Spread it into a reader's options. */
export type Reading = Pick<TableOptions, "sheet" | "map" | "ignore" | "decimal" | "dateOrder" | "calendar">;

/** The picker's answers are one value of a form, so that an interrupted save is sent again as it was. */
export const readingOf = ({ reading }: Values): Reading => JSON.parse(reading || "{}");

/** A file that was tried: its `result`, or else its `problems`. A file that is no table has no `outline`. */
export interface Tried<Result> {
  outline?: Outline;
  result?: Result;
  problems: Problem[];
}

/** `tryFile((onOutline) => readPaySheet(bytes, { ...options, ...reading, onOutline }))` */
export async function tryFile<Result>(
  read: (onOutline: (outline: Outline) => void) => Promise<Result>,
): Promise<Tried<Result>> {
  const tried: Tried<Result> = { problems: [] };
  try {
    tried.result = await read((outline) => {
      tried.outline = outline;
    });
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    tried.problems = error.problems;
  }
  return tried;
}

interface PickerProps extends Omit<Tried<unknown>, "result"> {
  reading: Reading;
  onChange(reading: Reading): void;
  /** It knows the columns that were told by their cells. */
  plan?: Plan;
  /** A field's name for people, where the reader knows it by a code. */
  nameOf?(field: string): string;
}

/** Each is asked once a fault names its option, and stays while it has an answer. */
const QUESTIONS: { option: "dateOrder" | "calendar" | "decimal"; label: string; asked: RegExp; choices: Choices }[] = [
  {
    option: "dateOrder",
    label: "Order of dates",
    asked: /set dateOrder/,
    choices: [
      ["day-first", "Day first: 01/02 is 1 February"],
      ["month-first", "Month first: 01/02 is 2 January"],
    ],
  },
  {
    option: "calendar",
    label: "Calendar of the file",
    asked: /set calendar/,
    choices: [
      ["gregorian", "Gregorian"],
      ["bikram-sambat", "Bikram Sambat"],
    ],
  },
  {
    option: "decimal",
    label: "Decimal mark",
    asked: /Set decimal/,
    choices: [
      [".", "A point: 1,250.50"],
      [",", "A comma: 1.250,50"],
    ],
  },
];

const LEFT_OUT = "(left out)";

/** The sheet, what each column means, and whatever the file leaves ambiguous. */
export function ColumnPicker({ outline, problems, plan, reading, onChange, nameOf = (field) => field }: PickerProps) {
  if (!outline) return null;
  const { sheets, fields, columns } = outline;
  const { map = {}, ignore = [] } = reading;
  type Shown = (typeof columns)[number];

  const addressOf = ({ heading, letter }: Shown) =>
    heading && columns.filter((other) => other.heading === heading).length === 1 ? heading : letter;

  function meaningOf(column: Shown): string {
    if (ignore.includes(addressOf(column))) return LEFT_OUT;
    const chosen = Object.keys(map).find((field) => map[field] === addressOf(column));
    return chosen ?? (plan?.columns.find(({ letter }) => letter === column.letter) ?? column).field ?? "";
  }

  function choose(column: Shown, meaning: string) {
    const address = addressOf(column);
    const mapped = Object.entries(map).filter(([, other]) => other !== address);
    const ignored = ignore.filter((other) => other !== address);
    if (meaning === LEFT_OUT) ignored.push(address);
    else if (meaning) mapped.push([meaning, address]);
    onChange({ ...reading, map: Object.fromEntries(mapped), ignore: ignored });
  }

  const questions = QUESTIONS.filter(
    ({ option, asked }) => reading[option] || problems.some(({ message }) => asked.test(message)),
  );
  const meanings: Choices = [[LEFT_OUT, "Leave it out"], ...fields.map((field): Choices[0] => [field, nameOf(field)])];
  return (
    <div class="stack">
      {(sheets.length > 1 || questions.length > 0) && (
        <div class="row">
          {sheets.length > 1 && (
            <Choice
              label="Sheet"
              unset="Whichever has the table"
              value={reading.sheet}
              choices={sheets.map((name) => [name, name])}
              onChange={(sheet) => onChange({ ...reading, sheet, map: {}, ignore: [] })}
            />
          )}
          {questions.map(({ option, label, choices }) => (
            <Choice
              key={option}
              label={label}
              value={reading[option]}
              choices={choices}
              onChange={(answer) => onChange({ ...reading, [option]: answer })}
            />
          ))}
        </div>
      )}
      <Table
        label="Columns of the file"
        rows={columns}
        empty="The sheet has no columns."
        columns={[
          { heading: "Column", cell: ({ heading, letter }) => heading || `Column ${letter}` },
          { heading: "First value", cell: ({ example }) => <span class="typed">{example.slice(0, 60)}</span> },
          {
            heading: "Read as",
            cell: (column) => (
              <Choice
                label={`Read ${column.heading || `column ${column.letter}`} as`}
                hideLabel
                unset={meaningOf(column) ? "Go by its heading" : "Not read"}
                value={meaningOf(column)}
                choices={meanings}
                onChange={(meaning = "") => choose(column, meaning)}
              />
            ),
          },
        ]}
      />
    </div>
  );
}

interface ChoiceProps {
  label: string;
  hideLabel?: boolean;
  /** What to call the lack of an answer. */
  unset?: string;
  value?: string;
  choices: Choices;
  onChange(value?: string): void;
}

function Choice({ label, hideLabel, unset = "Choose…", value = "", choices, onChange }: ChoiceProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={hideLabel ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value || undefined)}>
        <option value="">{unset}</option>
        {choices.map(([choice, text]) => (
          <option value={choice}>{text}</option>
        ))}
      </select>
    </div>
  );
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;

/** The readers name their options as a program passes them. Here they are controls. */
const IN_CONTROLS: [RegExp, string][] = [
  [/set map: \{"FIELD":"HEADING"\}/, "choose what each column is read as"],
  [new RegExp(`set map: \\{(${STRING}):"HEADING"\\}`), "choose the column that is read as $1"],
  [new RegExp(`set map: \\{"FIELD":${STRING}\\}`), "choose what it is read as"],
  [new RegExp(`set map: \\{(${STRING}):(${STRING})\\}`, "g"), "choose $1 for the column $2"],
  [new RegExp(`list it in ignore: \\[(${STRING})\\]`), "choose “Leave it out” for the column $1"],
  [/list its letter in ignore/, "choose “Leave it out” for it"],
  [/list (it|what is not meant|the other amounts) in ignore/, "choose “Leave it out” for $1"],
  [/set dateOrder to "day-first" or "month-first"/, "choose the order of dates"],
  [/set calendar to "bikram-sambat"/, "choose that as the calendar of the file"],
  [/Set decimal( to "\." or ",")?/, "Choose the decimal mark"],
  [/Set sheet to one/, "Choose the sheet"],
  [/ \(entry \d+\)/, ""],
  [/(content:|seems to be) entry \d+/, "$1 an entry"],
  [/Set date, as YYYY-MM-DD/, "Give the cut-over date"],
  [/Set phoneCountry( to one)?/, "Give the country code of phones"],
  [/Set accountNumber to/, "Give the account number of"],
  [/Set positive to "out" .*/, "Choose how the file shows a purchase."],
];

const FAULTS_SHOWN = 200;

/** Each fault by its row. */
export function FileFaults({ problems }: { problems: Problem[] }) {
  if (problems.length === 0) return null;
  const count = problems.length === 1 ? "one fault" : `${problems.length} faults`;
  return (
    <div class="stack scrolls">
      <p class="notice bad" role="alert">
        The file has {count}, and nothing of it is saved. Answer what is asked here, or mend the file and choose it
        again.{problems.length > FAULTS_SHOWN && ` These are the first ${FAULTS_SHOWN}.`}
      </p>
      <Table
        label="Faults"
        rows={problems.slice(0, FAULTS_SHOWN)}
        empty=""
        columns={[
          { heading: "Row", cell: ({ row }) => row },
          { heading: "Column", cell: ({ column }) => column },
          {
            heading: "Fault",
            cell: ({ message }) => IN_CONTROLS.reduce((text, [option, words]) => text.replace(option, words), message),
          },
        ]}
      />
    </div>
  );
}
