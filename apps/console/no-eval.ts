// Imported first. Otherwise zod tries eval as it defines a schema, which the pages' policy refuses and reports.
import * as z from "zod";

z.config({ jitless: true });
