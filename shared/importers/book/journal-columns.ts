import type { TableRow } from "../../tables/read.ts";

export const DATE = {
  name: "Date",
  aliases: ["Entry date", "Voucher date", "Journal date", "Transaction date"],
  otherwise: ["Posting date", "Vch date", "Txn date"],
  kind: "date",
} as const;

export const JOURNAL_COLUMNS = [
  DATE,
  { name: "Account", otherwise: ["Code", "Ledger", "Ledger name", "Account name"], kind: "text" },
  { name: "Account code", aliases: ["Account no", "Account number"], kind: "text" },
  { name: "Full account name", aliases: ["Account full name"], otherwise: ["Distribution account"], kind: "text" },
  // Tally's account, and anyone else's memo.
  { name: "Particulars", kind: "text" },
  { name: "Debit", aliases: ["Debits", "Dr", "Debit amount"], kind: "money" },
  { name: "Credit", aliases: ["Credits", "Cr", "Credit amount"], kind: "money" },
  { name: "Segment", aliases: ["Cost centre", "Cost center"], kind: "text" },
  { name: "Currency", aliases: ["Currency code", "Ccy", "Commodity", "Commodity/Currency"], kind: "text" },
  { name: "Debit account", aliases: ["Dr account", "Account debited", "To account"], kind: "text" },
  { name: "Credit account", aliases: ["Cr account", "Account credited", "From account"], kind: "text" },
  { name: "Amount", aliases: ["Amount num"], kind: "balance" },
  // GnuCash's amount in the entry's currency, where its Amount may count shares.
  { name: "Value num", kind: "money" },
  { name: "Side", aliases: ["Dr/Cr", "Cr/Dr", "Debit/Credit", "Debit or credit", "Dr or Cr", "D/C"], kind: "text" },
  { name: "Tax rate", kind: "text" },
  { name: "Exchange rate", aliases: ["Rate/Price"], kind: "text" },
  {
    name: "Voucher",
    aliases: [
      "Voucher no",
      "Voucher number",
      "Vch no",
      "Entry",
      "Entry no",
      "Entry id",
      "Journal no",
      "Journal number",
    ],
    otherwise: ["Journal id", "Transaction id", "Trans #", "Journal #", "Journal number suffix"],
    kind: "text",
  },
  { name: "Voucher prefix", aliases: ["Journal number prefix"], kind: "text" },
  { name: "Voucher type", aliases: ["Vch type"], otherwise: ["Transaction type"], kind: "text" },
  {
    name: "Reference",
    aliases: ["Reference no", "Ref", "Ref no"],
    otherwise: ["Reference number", "Num", "Number"],
    kind: "text",
  },
  // hledger numbers entries afresh in each file, so this groups rows and identifies nothing.
  { name: "Entry index", aliases: ["txnidx"], kind: "text" },
  { name: "Memo", aliases: ["Narration"], kind: "text" },
  { name: "Description", otherwise: ["Memo/Description"], kind: "text" },
  { name: "Notes", kind: "text" },
  { name: "Status", aliases: ["Voucher status", "Journal status", "Entry status"], kind: "text" },
  { name: "Cancelled", aliases: ["Canceled", "Is cancelled", "Void", "Voided", "Is void"], kind: "text" },
  { name: "Optional", aliases: ["Is optional", "Draft", "Is draft"], kind: "text" },
  { name: "Void reason", kind: "text" },
  { name: "Book id", kind: "text" },
  { name: "Wallet", kind: "text" },
  {
    name: "Running balance",
    aliases: [
      ...["Balance", "Account name", "Code", "Source", "Reverses", "Voided by", "Payer"],
      ...["date2", "Comment", "posting-status", "posting-comment"],
      ...["Action", "Amount with sym", "Value with sym", "Reconcile", "Reconcile date"],
      ...["Journal type", "Journal number suffix", "Reference number", "Number", "Num", "Posted date", "Posted by"],
    ],
    kind: "unread",
  },
] as const;

export type JournalValues = TableRow<(typeof JOURNAL_COLUMNS)[number]>["values"];
