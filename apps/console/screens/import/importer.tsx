import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Imported, type ImportKind, type ImportOptions, importFile } from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { AccountField } from "../../ui/account-field.tsx";
import { ColumnPicker, FileFaults, readingOf, type Tried, tryFile } from "../../ui/column-picker.tsx";
import { Field, useOptions } from "../../ui/fields.tsx";
import { FieldError, type Files, Form, useForm, type Values } from "../../ui/form.tsx";
import { Failure, retryLoads, useLoad } from "../../ui/load.tsx";
import { KINDS } from "./kinds.ts";
import { Counts, PlanOfFile, summaryOf } from "./plan.tsx";

interface Step {
  stage: string;
  done: number;
  total: number;
}

const TYPING_PAUSE_MS = 400;

/** The fields that are named after an option of the importers. */
const ANSWERS = ["account", "date", "series", "phoneCountry", "accountNumber", "positive"];

function optionsOf(values: Values): ImportOptions {
  const answers = ANSWERS.flatMap((name) => (values[name]?.trim() ? [[name, values[name].trim()]] : []));
  return { ...readingOf(values), ...Object.fromEntries(answers) };
}

/** Checks a file whenever it or an answer changes, and imports only one that has passed. `account` is a statement's. */
export function Importer({ kind, account }: { kind: ImportKind; account?: string }) {
  const { book } = useSession();
  const [passed, setPassed] = useState(false);
  const [step, setStep] = useState<Step>();
  const [outcome, setOutcome] = useState<{ imported: Imported; account?: string }>();
  const [imports, setImports] = useState(0);

  async function submit(values: Values, _: string, { file }: Files) {
    if (!file) throw new FieldError("file", "Choose the file.");
    try {
      const options = { ...optionsOf(values), progress: stepsTo(setStep) };
      const imported = await importFile(book, kind, await file.arrayBuffer(), options);
      setOutcome({ imported, account: values.account });
      return summaryOf(imported);
    } finally {
      setStep(undefined);
    }
  }

  return (
    <div class="stack">
      {outcome && !passed && (
        <section class="preview" aria-label="Last import">
          <Counts of={outcome.imported} />
          <p>
            {KINDS[kind].undo}{" "}
            <a href={linkTo(KINDS[kind].shownIn, { account: outcome.account })}>See what was imported</a>
          </p>
        </section>
      )}
      <Form
        key={imports}
        id={`import:${kind}:${account ?? ""}`}
        initial={account ? { account } : {}}
        action="Import"
        disabled={!passed}
        submit={submit}
        onDone={() => setImports(imports + 1)}
      >
        {kind === "statement" && !account && (
          <AccountField name="account" label="Account" types={["asset", "liability"]} usual="bank" />
        )}
        <Field
          name="file"
          label="File"
          type="file"
          accept={kind === "statement" || kind === "accounts" ? undefined : ".csv,.tsv,.txt,.xlsx"}
          hint={KINDS[kind].holds}
          onChange={() => ({ reading: "", accountNumber: "", positive: "" })}
        />
        <ChosenFile kind={kind} onChecked={setPassed} />
        {step && <Progress {...step} />}
      </Form>
    </div>
  );
}

interface CheckProps {
  kind: ImportKind;
  onChecked(passed: boolean): void;
}

/** A file that is mended and chosen again has the same name, and needs a new check. */
function ChosenFile(props: CheckProps) {
  const { file } = useForm().files;
  const key = useMemo(() => crypto.randomUUID(), [file]);
  return file ? <Check key={key} file={file} {...props} /> : null;
}

function Check({ kind, file, onChecked }: CheckProps & { file: File }) {
  const { book } = useSession();
  const { values, set } = useForm();
  const [step, setStep] = useState<Step>();
  const options = optionsOf(values);
  const asked = JSON.stringify(options);
  const latest = useRef(asked);
  latest.current = asked;
  const { value, error } = useLoad(async () => {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    if (latest.current !== asked) return undefined;
    const bytes = await file.arrayBuffer();
    const progress = stepsTo((next) => latest.current === asked && setStep(next));
    return tryFile((onOutline) => importFile(book, kind, bytes, { ...options, dry_run: true, onOutline, progress }));
  }, [asked]);

  useEffect(() => {
    onChecked(Boolean(value?.result));
    return () => onChecked(false);
  }, [value]);

  // The controls stay while their answer is checked, so that the keyboard keeps its place.
  const last = useRef<Tried<Imported>>(undefined);
  last.current = value ?? last.current;
  const { outline, problems = [], result } = last.current ?? {};
  const asks = (option: string) =>
    Boolean(values[option]) || problems.some(({ message }) => message.includes(`Set ${option}`));
  const { cutOver } = KINDS[kind];
  const components = useOptions(async () =>
    kind === "employees" ? book.payroll.components.list({ limit: 1000 }).toArray() : [],
  );

  return (
    <>
      <div class="row">
        {cutOver && <Field name="date" label="Cut-over date" type="date" optional hint={cutOver} />}
        {asks("phoneCountry") && <Field name="phoneCountry" label="Country code of phones" hint="Such as +91." />}
        {asks("accountNumber") && <Field name="accountNumber" label="Account number" hint="Its last digits will do." />}
        {asks("positive") && (
          <Field
            name="positive"
            label="The file shows a purchase as"
            choices={[
              ["out", "A positive amount"],
              ["in", "A negative amount"],
            ]}
          />
        )}
        {kind !== "statement" && kind !== "accounts" && (
          <Field
            name="series"
            label="Series name, if any"
            optional
            hint="Only to keep this file apart from another with the same rows or voucher numbers."
          />
        )}
      </div>
      <ColumnPicker
        outline={outline}
        problems={problems}
        plan={value?.result?.plan}
        nameOf={(field) => components.find(({ code }) => code === field)?.name ?? field}
        reading={readingOf(values)}
        onChange={(reading) => set({ reading: JSON.stringify(reading) })}
      />
      {error ? <Failure error={error} retry={retryLoads} /> : null}
      {!value && !error && <Progress {...(step ?? { stage: "Reading the file", done: 0, total: 1 })} />}
      {value && <FileFaults problems={problems} />}
      {value && result && <PlanOfFile of={result} />}
    </>
  );
}

function stepsTo(show: (step: Step) => void): ImportOptions["progress"] {
  return (stage, total) => {
    show({ stage, total, done: 0 });
    return (done) => show({ stage, total, done });
  };
}

function Progress({ stage, done, total }: Step) {
  return (
    <p class="loading" role="status">
      {stage}… <progress aria-label={stage} value={done} max={total} /> {total > 1 && `${done} of ${total}`}
    </p>
  );
}
