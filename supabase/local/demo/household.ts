import { describeRule, formatMoney, transferEntry } from "../../../shared/index.ts";
import { about, dayOfMonth, MONTHS, MONTHS_AGO, rupees, type Story } from "./story.ts";

const MONTHLY = [
  { key: "salary", name: "Salary", day: 1, from: "salary", to: "bank", amount: 95_000 },
  { key: "saving", name: "Monthly saving", day: 3, from: "bank", to: "savings", amount: 20_000 },
  { key: "broadband", name: "Broadband", day: 12, from: "bank", to: "utilities", amount: 1_199 },
  { key: "gym", name: "Gym", day: 5, from: "bank", to: "health", amount: 2_500 },
];

const SPENDING = [
  { day: 2, memo: "Supermarket", from: "credit_card", to: "groceries", usual: 5_400 },
  { day: 6, memo: "Metro card", from: "bank", to: "transport", usual: 1_500 },
  { day: 9, memo: "Electricity", from: "bank", to: "utilities", usual: 2_800 },
  { day: 11, memo: "Vegetable market", from: "bank", to: "groceries", usual: 1_900 },
  { day: 14, memo: "Dinner out", from: "credit_card", to: "leisure", usual: 3_200 },
  { day: 17, memo: "Music lessons", from: "bank", to: "education", usual: 4_000 },
  { day: 19, memo: "Fuel", from: "credit_card", to: "transport", usual: 3_000 },
  { day: 22, memo: "Supermarket", from: "credit_card", to: "groceries", usual: 4_700 },
  { day: 24, memo: "Pharmacy", from: "bank", to: "health", usual: 850 },
  { day: 27, memo: "Card bill", from: "bank", to: "credit_card", usual: 13_000 },
];

export async function household(story: Story): Promise<void> {
  const { book, today } = story;
  const start = dayOfMonth(today, MONTHS, 1);
  for (const { key, name, day, from, to, amount } of MONTHLY) {
    const entry = transferEntry({ memo: name, from, to, amount: rupees(amount) });
    const rrule = { frequency: "monthly", day } as const;
    const { schedule } = await book.schedules.create({ key, name, start, rrule, backfill: true, entry });
    if (key === "gym") await book.schedules.pause(schedule.id);
  }

  const spending = MONTHS_AGO.flatMap((month) =>
    SPENDING.map(({ day, usual, ...transfer }) => {
      const date = dayOfMonth(today, month, day);
      return { ...transfer, key: `spent:${date}`, date, amount: about(usual, month) };
    }),
  );
  await book.entries.postBatch(spending.filter(({ date }) => date <= today).map((each) => transferEntry(each)));
  await showRent(story, start);
}

async function showRent({ book, details, say }: Story, start: string): Promise<void> {
  const rent = rupees(18_000);
  const { schedule } = await book.schedules.create({
    key: "rent",
    name: "Rent",
    start,
    rrule: { frequency: "monthly", day: 31 },
    backfill: true,
    entry: transferEntry({ memo: "Rent", from: "bank", to: "rent", amount: rent }),
  });
  const dates = (await book.entries.list({ source_id: schedule.id, order: "oldest" }).toArray()).map(
    ({ date }) => date,
  );

  say(`\n1. The household's rent of ${formatMoney(rent, details)}. ${describeRule(schedule.rrule)}.`);
  say(`   Posted ${dates.length}: ${dates.join(", ")}`);
  say(`   Catching up again posts ${(await book.catchUp()).posted}. The sweep will post ${schedule.next_on}.`);
}
