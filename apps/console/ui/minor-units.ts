import { type Denomination, formatMoney } from "../../../shared/index.ts";

/** The API's sentences give amounts in minor units. This writes as money those that `amounts` matches. */
export function withMoney(sentence: string, denomination: Denomination, amounts = /-?\d+/g): string {
  return sentence.replace(amounts, (units) => formatMoney(BigInt(units), denomination));
}
