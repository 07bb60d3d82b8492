import type { Reporter, TestModule, Vitest } from "vitest/node";
import { isCi } from "./machine.ts";

/** Names the tests that did not run. In CI, any such test fails the run. */
export class SkippedReporter implements Reporter {
  private filteredByName = false;

  onInit(vitest: Vitest): void {
    this.filteredByName = vitest.config.testNamePattern !== undefined;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    if (skipped.length === 0 || (this.filteredByName && !isCi)) return;

    console.warn("Left out:");
    for (const test of skipped) console.warn(`  ${test.module.relativeModuleId} > ${test.fullName}`);
    if (isCi) {
      console.error("CI must run every test.");
      process.exitCode = 1;
    }
  }
}
