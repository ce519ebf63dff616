// Formats the shell commands that record and export a profile on macOS.
import { join, quote } from "shlex";

const TABLE_XPATH = '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]';

export function formatExportCommand(trace: string): string {
  return `xcrun xctrace export --input ${quote(trace)} --xpath ${quote(TABLE_XPATH)} --output profile.xml`;
}

export function formatExportSteps(trace: string, precedingCommands: string[] = []): string {
  const commands = [...precedingCommands, formatExportCommand(trace)].map((command) => `  ${command}`);
  return `${commands.join("\n")}\nThen pass --profile profile.xml.`;
}

export function formatRecordSteps(command: string[], build: string[]): string {
  const recordCommand = `xcrun xctrace record --template 'Time Profiler' --output run.trace --launch -- ${join(command)}`;
  return formatExportSteps("run.trace", [join(build), recordCommand]);
}
