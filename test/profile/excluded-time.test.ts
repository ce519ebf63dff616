import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invokeCli, getCliJson } from "../support/cli.ts";
import { readText } from "../support/fixtures.ts";
import { createInstrumentsXml, createRecordedRun } from "../support/profiles.ts";

const removeTimestamps = (text: string): string => text.replace(/^( *\d+\/\d+) +[\d.]+:/gm, "$1");

const RECORDING = readText("fixtures/profiled/swift-6.0/perf.txt");
const [, PROCESS_ID] = /(\d+)\/\d+ .* cpu-clock/.exec(RECORDING) ?? [];
const MAPPINGS = removeTimestamps(RECORDING)
  .match(/^(?:#|.*PERF_RECORD_MMAP).*/gm)
  ?.join("\n");
const [USER_STACK] = /^\t.*5grind.*\n(?:\t.*\n)+/m.exec(RECORDING) ?? [];
const SHELL_STACK = "\t 1234 [unknown] (/usr/lib/libc.so.6)\n";

const formatEvent = (time: number, body: string, thread = PROCESS_ID): string =>
  `${PROCESS_ID}/${thread} ${time.toFixed(6)}: ${body}\n`;

/** Returns one second of samples from `start`, with a period of 5 ms. */
const formatSamples = (start: number, stack = USER_STACK, thread = PROCESS_ID): string[] =>
  Array.from(
    { length: 200 },
    (_, index) => `${formatEvent(start + (index + 1) / 200, "5000000 cpu-clock: ", thread)}${stack}\n`,
  );

const formatExec = (time: number): string => formatEvent(time, "PERF_RECORD_COMM exec: App:1/1");

async function readEvents(events: string[]) {
  const { cwd, args } = createRecordedRun();
  writeFileSync(join(cwd, "recording/perf.txt"), `${MAPPINGS}\n${events.join("")}`);
  const [{ profile }, { stdout }] = await Promise.all([getCliJson(args, { cwd }), invokeCli(args, { cwd })]);
  return { profile, text: stdout.replaceAll("\n", " ") };
}

test.each([
  ["OUT", 3],
  ["OUT preempt", 0],
])("three seconds after the context switch %s count as %d of waiting", async (direction, expected) => {
  const { profile, text } = await readEvents([
    formatExec(10),
    formatEvent(10, `PERF_RECORD_SWITCH ${direction}`),
    formatEvent(13, "PERF_RECORD_SWITCH IN"),
    ...formatSamples(13),
  ]);
  expect(profile.wallClock).toEqual({ seconds: 4, waitingSeconds: expected });
  expect(text.includes("Waiting took 3 s of the 4 s recorded")).toBe(expected > 0);
});

test("a blocked thread counts as waiting only after the other thread exits", async () => {
  const { profile } = await readEvents([
    formatExec(10),
    formatEvent(10, `PERF_RECORD_FORK(${PROCESS_ID}:7):(1:1)`),
    formatEvent(10, "PERF_RECORD_SWITCH OUT"),
    ...formatSamples(10, USER_STACK, "7"),
    formatEvent(11, `PERF_RECORD_EXIT(${PROCESS_ID}:7):(1:1)`, "7"),
    formatEvent(11, "PERF_RECORD_SWITCH OUT preempt", "7"),
    formatEvent(13, "PERF_RECORD_SWITCH IN"),
  ]);
  expect(profile.wallClock).toEqual({ seconds: 3, waitingSeconds: 2 });
});

test("without context switches, a gap is reported as unsampled, and parallel threads do not hide it", async () => {
  const secondThread = formatSamples(11, USER_STACK, "7");
  const { profile, text } = await readEvents([
    formatExec(10),
    ...formatSamples(11).map((sample, index) => sample + secondThread[index]),
  ]);
  expect(profile.wallClock).toEqual({ seconds: 2, unsampledSeconds: expect.closeTo(1) });
  expect(text).toContain("No sample covers 1 s of the 2 s recorded");
});

test("a launcher that calls exec is another process, and an idle CPU is none", async () => {
  const { profile, text } = await readEvents([
    ...formatSamples(10, SHELL_STACK),
    formatExec(11),
    ...formatSamples(11),
    `0/0 12.000000: 9000000000 cpu-clock: \n${SHELL_STACK}\n`,
  ]);
  expect(profile).toMatchObject({ samples: 200, otherProcessesShare: 0.5 });
  expect(text).toContain("Other processes took 50% of all sampled CPU time");
});

test("a recording with no timestamps is read, and has no wall-clock time", async () => {
  const { cwd, args } = createRecordedRun();
  writeFileSync(join(cwd, "recording/perf.txt"), removeTimestamps(RECORDING));
  const fakePerf = join(cwd, "tools/perf");
  const rejection = `case "$*" in *,time,*) echo "Samples do not have TIME attribute set." >&2; exit 255;; esac\n`;
  writeFileSync(fakePerf, readText(fakePerf).replace("exec ", `${rejection}exec `));
  const { profile } = await getCliJson(args, { cwd });
  expect(profile.otherProcessesShare).toBe(0);
  expect(profile).not.toHaveProperty("wallClock");
});

test.each([
  [
    "a gap",
    (index: number) => index + (index < 100 ? 0 : 3000),
    { seconds: 3.199, unsampledSeconds: expect.closeTo(3) },
  ],
  ["no gap", (index: number) => index, { seconds: 0.199, unsampledSeconds: expect.closeTo(0) }],
  ["rows out of order", (index: number) => 3000 - 10 * index, undefined],
])("an export with %s reports only what its timestamps show", async (_, getMilliseconds, expected) => {
  const { cwd, sil } = createRecordedRun();
  let rowIndex = 0;
  const xml = createInstrumentsXml([[200, ["Mill.grind(_:):5", "main:48"]]]).replaceAll(
    "<row>",
    () => `<row><sample-time id="${1000 + rowIndex}">${1e6 * getMilliseconds(rowIndex++)}</sample-time>`,
  );
  writeFileSync(join(cwd, "profile.xml"), xml);
  const { profile } = await getCliJson([...sil, "--profile", "profile.xml"], { cwd });
  expect([profile.samples, profile.otherProcessesShare, profile.wallClock]).toEqual([200, 0, expected]);
});
