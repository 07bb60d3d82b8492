import { read, write, written } from "../../contract/declare.ts";
import { array, maybeText, number, object, oneOf, text } from "../../contract/fields.ts";
import { BookDetails } from "../20_books/14_books.contract.ts";

const mend_with = text.describe("The function that gives it again.");

export const Lacks = object({
  secrets: array(
    object({
      kind: oneOf(["connection", "endpoint", "messaging"]),
      id: maybeText.describe("The connection's or the endpoint's."),
      mend_with,
    }),
  ),
  users: array(
    object({
      kind: oneOf(["member", "employee", "holder"]),
      user_id: text.describe("Their id in the original's project."),
      name: text.describe("The member's role, or the code of the employee or the wallet."),
      mend_with,
    }),
  ).describe("The first 1,000, with members first."),
  user_count: number,
});

const moved = {
  book: BookDetails,
  delivery_unknown: number.describe("How many of its messages may or may not have been sent, and wait for a person."),
};

export const freeze_book = write({
  summary: "Freezes a book for a move. It can still be read, but it refuses every write and sends nothing.",
  duty: "operate",
  lock: "none",
  whileFrozen: true,
  setsState: true,
  sdk: ["book.move.freeze"],
  reply: written(moved),
});

export const release_book = write({
  summary: "Lets a restored book send, or ends a freeze. Release only one of a book's copies.",
  duty: "operate",
  lock: "exclusive",
  whileFrozen: true,
  setsState: true,
  sdk: ["book.move.release"],
  reply: written({ ...moved, lacks: Lacks }),
});

export const get_lacks = read({
  summary: "Names the secrets and the users that a restored book has yet to be given.",
  duty: "operate",
  asOwner: true,
  sdk: ["book.move.lacks"],
  reply: Lacks,
});
