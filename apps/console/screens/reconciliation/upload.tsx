import { isSavedReply } from "../../../../shared/importers/saved-reply.ts";
import {
  type BookDetails,
  type Connection,
  type Report,
  readSavedReply,
  readSettlementExport,
} from "../../../../shared/index.ts";
import { linkTo } from "../../route.ts";
import { useSession } from "../../session.ts";
import { ColumnPicker, FileFaults, type Reading, readingOf, tryFile } from "../../ui/column-picker.tsx";
import { Field } from "../../ui/fields.tsx";
import { FieldError, Form, useForm, type Values } from "../../ui/form.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Loaded, useLoad } from "../../ui/load.tsx";
import { Day, Money } from "../../ui/text.tsx";
import { connectionName, NoConnection } from "./connection.tsx";

type Read = Report & { unsettled?: number };

async function tryReport(file: File, { gateway }: Connection, book: BookDetails, reading: Reading) {
  const bytes = await file.arrayBuffer();
  const options = { ...reading, denomination: book, time_zone: book.time_zone };
  return tryFile<Read>(async (onOutline) =>
    isSavedReply(bytes)
      ? readSavedReply(gateway, await file.text(), book)
      : readSettlementExport(gateway, bytes, { ...options, onOutline }),
  );
}

export function Upload({ close }: { close(): void }) {
  const { book } = useSession();
  return (
    <Loaded from={useLoad(() => book.gateways.list().toArray())}>
      {(connections) =>
        connections.length === 0 ? <NoConnection /> : <UploadForm connections={connections} close={close} />
      }
    </Loaded>
  );
}

function UploadForm({ connections, close }: { connections: Connection[]; close(): void }) {
  const { book, details } = useSession();

  async function read(values: Values, file?: File) {
    const connection = connections.find(({ id }) => id === values.connection);
    if (!connection) throw new FieldError("connection", "Choose the gateway that the file is from.");
    if (!file) throw new FieldError("file", "Choose the file.");
    const { result: report } = await tryReport(file, connection, details, readingOf(values));
    if (!report) throw new FieldError("file", "This file cannot be read yet. Its faults are listed below.");
    if (report.lines.length === 0 && !report.settlements?.length)
      throw new FieldError("file", "Nothing in this file has been settled yet.");
    return { connection, report };
  }

  return (
    <Form
      id="upload-settlements"
      initial={{ connection: connections.length === 1 ? (connections[0]?.id ?? "") : "" }}
      action="Match the file"
      onDone={close}
      preview={async (values, _, { file }) => <Summary {...(await read(values, file))} />}
      submit={async (values, _, { file }) => {
        const { connection, report } = await read(values, file);
        const { new_lines, nights } = await book.reconciliation.match(connection.id, report);
        const differing = nights.filter(({ difference }) => difference).length;
        const matched = new_lines === 0 ? "The file has no new lines." : `New lines matched: ${new_lines}.`;
        return {
          text: differing === 0 ? matched : `${matched} Nights that differ: ${differing}.`,
          link: { href: linkTo("reconciliation/nights", { connection: connection.id }), label: "See the nights" },
        };
      }}
    >
      <p>
        Download the settlement report from the gateway's dashboard. Lines that the book has seen change nothing, so
        files may overlap.
      </p>
      <Field name="connection" label="Gateway" choices={connections.map((one) => [one.id, connectionName(one)])} />
      <Field name="file" label="Settlement file" type="file" accept=".csv,.xlsx,.json" />
      <Faults connections={connections} />
    </Form>
  );
}

/** Shown only for a file that needs a person's word. */
function Faults({ connections }: { connections: Connection[] }) {
  const { details } = useSession();
  const { values, files, set } = useForm();
  const { file } = files;
  const connection = connections.find(({ id }) => id === values.connection);
  const reading = readingOf(values);
  const tried = useLoad(
    async () => (file && connection ? tryReport(file, connection, details, reading) : null),
    [file?.name, file?.lastModified, file?.size, connection?.id, reading],
  );
  return (
    <Loaded from={tried}>
      {(read) =>
        read &&
        (read.problems.length > 0 || values.reading) && (
          <>
            <FileFaults problems={read.problems} />
            <ColumnPicker {...read} reading={reading} onChange={(next) => set({ reading: JSON.stringify(next) })} />
          </>
        )
      }
    </Loaded>
  );
}

function Summary({ connection, report }: { connection: Connection; report: Read }) {
  const lines = report.lines.filter(({ settled_on }) => settled_on >= connection.starts_on);
  const days = lines.map(({ settled_on }) => settled_on).sort();
  const early = report.lines.length - lines.length;
  return (
    <Facts
      of={{
        Lines: String(lines.length),
        "They come to": <Money of={lines.reduce((sum, { net }) => sum + BigInt(net), 0n)} />,
        "Settled from": days[0] && <Day of={days[0]} />,
        "Settled to": days[0] && <Day of={days.at(-1) ?? null} />,
        "Skipped, as settled before the connection starts": early > 0 && early,
        "Skipped, as not settled yet": Boolean(report.unsettled) && report.unsettled,
      }}
    />
  );
}
