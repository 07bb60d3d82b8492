export { type Denomination, MoneyError } from "./money/denomination.ts";
export { formatMoney, toDecimal } from "./money/format.ts";
export { type ParseMoneyOptions, parseMoney } from "./money/parse.ts";
