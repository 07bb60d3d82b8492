import { createHash } from "node:crypto";

/** Choices that follow from a name. Each story forks its own, so that no race changes what another chooses. */
export class Random {
  private draws = 0;

  constructor(private readonly name: string) {}

  fork(): Random {
    return new Random(`${this.name}/${this.draws++}`);
  }

  fraction(): number {
    return (
      createHash("sha1")
        .update(`${this.name}:${this.draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.between(0, rest.length - 1), 1));
  }
}
