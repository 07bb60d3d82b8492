import { Screen, Tabs } from "../../ui/layout.tsx";
import { Accounts } from "./accounts.tsx";
import { Holidays, Periods } from "./calendar.tsx";
import { Gateways } from "./gateways.tsx";
import { Members } from "./members.tsx";
import { Tasks } from "./tasks.tsx";

export function Settings() {
  return (
    <Screen title="Settings">
      <Tabs
        tabs={[
          { name: "accounts", label: "Accounts", content: () => <Accounts /> },
          { name: "members", label: "Members", content: () => <Members /> },
          { name: "holidays", label: "Holidays", content: () => <Holidays /> },
          { name: "periods", label: "Period close", content: () => <Periods /> },
          { name: "gateways", label: "Gateways", content: () => <Gateways /> },
          { name: "tasks", label: "Tasks and messages", content: () => <Tasks /> },
        ]}
      />
    </Screen>
  );
}
