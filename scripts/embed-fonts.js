// Writes the fonts of receipts and payslips into a module, because a hosted function has no static files.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const source = new URL("../node_modules/@expo-google-fonts/noto-sans/", import.meta.url);
const target = new URL("../functions/receipts/fonts.generated.js", import.meta.url);
const read = (path, encoding) => readFileSync(new URL(path, source), encoding);

// In a fresh checkout, `npx onceledger` runs this before anything is installed. The install runs it again.
if (!existsSync(new URL("../node_modules/", import.meta.url))) process.exit();

// Bundlers keep a comment that opens with "/*!", so the licence goes wherever the fonts do.
const fonts = `/*! Noto Sans
${read("LICENSE_FONT", "utf8")}*/
export const regular = "${read("400Regular/NotoSans_400Regular.ttf", "base64")}";
export const bold = "${read("700Bold/NotoSans_700Bold.ttf", "base64")}";
`;
if (!existsSync(target) || readFileSync(target, "utf8") !== fonts) writeFileSync(target, fonts);
