import { bankFile, formatMoney } from "../../../../shared/index.ts";
import { useSession } from "../../session.ts";
import { counted } from "../../ui/counted.ts";
import { saveFile } from "../../ui/download.ts";
import { Field } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import type { Standing } from "./figures.tsx";

const HEADINGS = {
  employee: "Employee code",
  name: "Account holder",
  bank_account: "Account number",
  bank_code: "Bank code",
  amount: "Amount",
  currency: "Currency",
  pay_date: "Date",
  reference: "Reference",
};
const FIELDS = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
const USUAL = { employee: "yes", name: "yes", bank_account: "yes", bank_code: "yes", header: "yes" };
const FORMATS = { xlsx: "Excel, which keeps every digit", csv: "CSV, to upload without opening" };

export function BankFileForm({ net, payment_id, close }: { net: Standing; payment_id?: string; close(): void }) {
  const { book, details } = useSession();
  const source = payment_id ? { payment_id } : { run_id: net.run.id };
  return (
    <Form
      id={`bank-file:${payment_id ?? net.run.id}`}
      initial={{ ...USUAL, format: "xlsx" }}
      action="Download the file"
      onDone={close}
      submit={async (values) => {
        const fields = FIELDS.filter((field) => field === "amount" || values[field]);
        const { transfers, pay_date } = await book.payroll.net.transfers(source);
        const lacking = transfers.filter(
          (one) => (values.bank_account && !one.bank_account) || (values.bank_code && !one.bank_code),
        );
        if (lacking.length > 0) {
          const names = lacking.map(({ name }) => name).join(", ");
          throw new Error(`Bank details are missing for ${names}. Add them under Employees, or leave the column out.`);
        }
        const format = values.format === "csv" ? "csv" : "xlsx";
        const columns = fields.map((field) => ({ field, heading: HEADINGS[field] }));
        const { bytes, count, total } = await bankFile(book, { ...source, format, columns, header: !!values.header });
        saveFile(`Pay ${pay_date}.${format}`, [new Uint8Array(bytes)]);
        return `The file has ${counted(count, "transfer")}, for ${formatMoney(total, details)}.`;
      }}
    >
      <p>
        {payment_id
          ? "The file lists what this payment paid. Send it to the bank only once."
          : "The file lists what is unpaid. Once you have sent it to the bank, press Pay, so that the book knows."}
      </p>
      <div class="row">
        {FIELDS.filter((field) => field !== "amount").map((field) => (
          <Field name={field} label={HEADINGS[field]} type="checkbox" />
        ))}
        <Field name="header" label="A row of headings" type="checkbox" />
      </div>
      <Field name="format" label="Format" choices={Object.entries(FORMATS)} />
    </Form>
  );
}
