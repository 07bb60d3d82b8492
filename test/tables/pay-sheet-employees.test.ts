import { strToU8 } from "fflate";
import { expect, test } from "vitest";
import { readPaySheet } from "../../shared/importers/pay-sheet.ts";

async function paid(file) {
  const { paychecks } = await readPaySheet(strToU8(file), {
    denomination: { currency: "INR", exponent: 2 },
    components: [
      { code: "basic", name: "Basic", kind: "earning" },
      { code: "pf", name: "PF", kind: "deduction" },
    ],
    employees: ["Worker One", "Worker Two", "Same Name", "Same Name"].map((name, i) => ({ code: `E${i + 1}`, name })),
  });
  return paychecks.map(({ employee }) => employee);
}

test.each([
  ["SL,Name,Basic,PF,In-hand salary\n1,Worker One,30000,1800,28200\n,Total,30000,1800,28200", ["E1"]],
  ["Employee,Basic\nworker  two,1\nE1,1", ["E2", "E1"]],
  ['Code,Name,Basic\nE1,"One, W.",1\nE4,Same Name,1\n,Worker Two,1', ["E1", "E4", "E2"]],
])("%j pays %j", async (file, codes) => {
  expect(await paid(file)).toEqual(codes);
});

test("a row that names an employee is no total, whatever its other cells say", async () => {
  const file = "Name,Basic,Remarks\nWorker One,900,\nWorker Two,900,Total 26 days\nTotal,1800,";
  expect(await paid(file.replace(/\nTotal.*/, ""))).toEqual(["E1", "E2"]);
  expect(await paid(file)).toEqual(["E1", "E2"]);
});

test.each([
  ["Name,Basic\nSame Name,1", "E3 and E4"],
  ["Name,Basic\nNobody,1", "no employee's name"],
  ["Code,Name,Basic\nE1,Worker Two,1", "is not the name of E1"],
  ["Code,Name,Basic\nE1,Worker Three,1", "is not the name of E1"],
  ["Code,Name,Basic\nE1,,1\n,Worker One,1", "also in row 2"],
  ["Name,Basic,PF,In-hand salary\nWorker One,30,1,30", "come to 29.00"],
  ["Basic,PF\n1,1", "who is paid"],
])("%j is refused with %j", async (file, words) => {
  await expect(paid(file)).rejects.toThrow(words);
});
