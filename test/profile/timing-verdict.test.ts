import { expect, test } from "vitest";
import { getTimingVerdict } from "../../src/profile/timing-verdict.ts";

/** Returns a linear congruential generator of numbers in (0, 1). */
function createRandom(seed) {
  return () => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
}

/**
 * Simulates 1,000 comparisons, and returns the fraction with each verdict. Each run has the relative standard deviation
 * `deviation`, and is up to 60% slower with probability `spikeRate`. The load drifts between pairs.
 */
function simulate(speedup, deviation, spikeRate) {
  const random = createRandom(1);
  const getNormal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const getTime = () => Math.exp(deviation * getNormal()) * (random() < spikeRate ? 1 + 0.6 * random() : 1);
  const fractions = { faster: 0, slower: 0, noise: 0 };
  for (let trial = 0; trial < 1000; trial++) {
    const [before, after] = [[], []];
    let verdict;
    while (!(verdict = getTimingVerdict(before, after))) {
      const load = 1 + 0.5 * random();
      before.push(load * getTime());
      after.push((load * getTime()) / speedup);
    }
    fractions[verdict] += 0.001;
  }
  return fractions;
}

test.each([
  [0.02, 0.02],
  [0.04, 0.1],
  [0.08, 0.2],
])(
  "equal programs almost never differ, with a deviation of %d and a spike rate of %d",
  (deviation, spikeRate) => {
    expect(simulate(1, deviation, spikeRate).noise).toBeGreaterThan(0.985);
  },
);

test("5% is told from a noise of 2%, in both directions", () => {
  expect(simulate(1.05, 0.02, 0.02).faster).toBeGreaterThan(0.9);
  expect(simulate(1 / 1.05, 0.02, 0.02).slower).toBeGreaterThan(0.9);
});

test("a large gain needs three pairs, and a steady 2% is noise", () => {
  expect(getTimingVerdict([1, 1.02], [0.2, 0.2])).toBeUndefined();
  expect(getTimingVerdict([1, 1.02, 0.99], [0.2, 0.2, 0.21])).toBe("faster");
  expect(getTimingVerdict([1, 1.001, 1.002], [0.98, 0.981, 0.982])).toBe("noise");
});
