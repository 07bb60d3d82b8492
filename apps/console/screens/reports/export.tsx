import { useState } from "preact/hooks";
import { type ExportFormat, exportBook } from "../../../../shared/index.ts";
import { useRoute } from "../../route.ts";
import { useSession } from "../../session.ts";
import { DayFilters, useDays } from "../../ui/days.tsx";
import { saveCsv, saveFile } from "../../ui/download.ts";
import { type Choices, Filter } from "../../ui/fields.tsx";
import { Failure } from "../../ui/load.tsx";
import { PeriodFilter } from "./periods.tsx";

const FORMATS: Record<ExportFormat, { label: string; file: string }> = {
  csv: { label: "Journal, for a spreadsheet (CSV)", file: "journal.csv" },
  "party-ledgers": { label: "Each payer's ledger (CSV)", file: "payers.csv" },
  hledger: { label: "hledger", file: "hledger.journal" },
  tally: { label: "Tally (XML)", file: "tally.xml" },
};

const OPENINGS: Choices = [
  ["", "Choose…"],
  ["empty", "An empty one, so bring balances forward"],
  ["continued", "One that has the earlier days"],
];

export function Export() {
  const { book, details } = useSession();
  const { params } = useRoute();
  const [progress, setProgress] = useState<{ busy?: boolean; saved?: string; error?: unknown }>({});
  const format = (Object.keys(FORMATS) as ExportFormat[]).find((name) => name === params.get("format")) ?? "csv";
  const { from, to } = useDays();
  // In a Tally company that has the earlier days, balances brought forward would count twice.
  const asksOpening = format === "tally" && from !== undefined;
  const company = params.get("company");

  async function download() {
    if (progress.busy) return;
    if (asksOpening && !company) return setProgress({ error: new Error("Say which Tally company this is for.") });
    setProgress({ busy: true });
    try {
      const parts: string[] = [];
      const opening = asksOpening ? company === "empty" : undefined;
      for await (const part of exportBook(book, format, { from, to, opening })) parts.push(part);
      const name = `${details.name} ${FORMATS[format].file}`;
      (name.endsWith(".csv") ? saveCsv : saveFile)(name, parts);
      setProgress({ saved: name });
    } catch (error) {
      setProgress({ error });
    }
  }

  return (
    <div class="stack">
      <p class="soft">
        An export has every entry of the days chosen, voided ones too. Leave the days empty for the whole book.
      </p>
      <div class="filters">
        <Filter
          name="format"
          label="Format"
          fallback="csv"
          choices={Object.entries(FORMATS).map(([name, { label }]) => [name, label])}
        />
        <PeriodFilter from={from} to={to} />
        <DayFilters />
        {asksOpening && <Filter name="company" label="Tally company" choices={OPENINGS} />}
        <div class="actions">
          <button type="button" class="primary" aria-disabled={progress.busy} onClick={download}>
            {progress.busy ? "Exporting…" : "Download"}
          </button>
        </div>
      </div>
      {progress.error ? <Failure error={progress.error} /> : null}
      <p role="status" class="typed">
        {progress.saved && `Downloaded as “${progress.saved}”.`}
      </p>
    </div>
  );
}
